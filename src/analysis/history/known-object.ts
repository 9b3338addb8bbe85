// What the log has shown of an object so far, against which each write is compared.
import { asObject, isObject } from "../../util/json.ts";
import { changesBetween, type FieldChange, type Leaves, leavesOf, leavesOfPatch, patched } from "./changes.ts";

/** A successful write. `request` and `response` are its bodies, where they were logged. */
export type LoggedWrite = { isPatch: boolean; subresource: string | undefined; request: unknown; response: unknown };

/** `isWhole` if no field is missing from `leaves`. */
type Section = { leaves: Leaves; isWhole: boolean };
/** The status is written apart from the rest, and is often logged at another level. */
type SectionName = "status" | "rest";

const UNKNOWN: Section = { leaves: new Map(), isWhole: false };
const REPLICAS = "spec.replicas";

const within = (name: SectionName, leaves: Leaves): Leaves =>
  new Map([...leaves].filter(([path]) => /^status(?:$|[.[])/.test(path) === (name === "status")));

export class KnownObject {
  readonly #sections: Record<SectionName, Section> = { status: UNKNOWN, rest: UNKNOWN };

  forget(): void {
    this.#sections.status = this.#sections.rest = UNKNOWN;
  }

  /** Gives what the write changed, or nothing if the log does not tell. */
  apply(write: LoggedWrite): FieldChange[] | undefined {
    const { isPatch, subresource, request, response } = write;
    const stored = isObject(response) && response.kind !== "Status" ? response : undefined;
    if (subresource === "scale") return this.#scale(write, stored ?? (isPatch ? undefined : request));
    const [own, other] = subresource === "status" ? (["status", "rest"] as const) : (["rest", "status"] as const);
    const patch = isPatch && request ? within(own, leavesOfPatch(request)) : undefined;
    if (stored) {
      const asked = patch && patched(this.#sections[own].leaves, patch).changes;
      const leaves = leavesOf(stored);
      const [changes, others = []] = [this.#replace(own, leaves) ?? asked, this.#replace(other, leaves)];
      return changes && [...changes, ...others];
    }
    if (patch) return this.#patch(own, patch);
    if (request) return this.#replace(own, leavesOf(request));
    this.#sections[own] = UNKNOWN;
    return undefined;
  }

  #replace(name: SectionName, object: Leaves): FieldChange[] | undefined {
    const [before, leaves] = [this.#sections[name], within(name, object)];
    this.#sections[name] = { leaves, isWhole: true };
    return before.isWhole ? changesBetween(before.leaves, leaves) : undefined;
  }

  #patch(name: SectionName, patch: Leaves): FieldChange[] {
    const { leaves, isWhole } = this.#sections[name];
    const { changes, after } = patched(leaves, patch);
    // Whether a list was merged or replaced depends on the type of the patch, which is not logged.
    this.#sections[name] = { leaves: after, isWhole: isWhole && ![...patch.keys()].some((path) => path.includes("[")) };
    return changes;
  }

  #scale({ request }: LoggedWrite, scale: unknown): FieldChange[] | undefined {
    // A Scale leaves out a count of 0.
    if (isObject(scale)) return this.#patch("rest", new Map([[REPLICAS, asObject(scale.spec).replicas ?? 0]]));
    if (request) return this.#patch("rest", leavesOfPatch(request));
    const leaves = new Map([...this.#sections.rest.leaves].filter(([path]) => path !== REPLICAS));
    this.#sections.rest = { leaves, isWhole: false };
    return undefined;
  }
}
