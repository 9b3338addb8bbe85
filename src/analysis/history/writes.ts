// Goes through an object's writes in order, keeping track of what is known of the object.
import type { LogEvent } from "../../parse/event.ts";
import type { EventRef } from "../../store/order.ts";
import { asObject, asText, isObject, type JsonObject } from "../../util/json.ts";
import {
  changesBetween,
  type FieldChange,
  type Leaves,
  leavesOf,
  leavesOfPatch,
  patched,
  withoutSecrets,
} from "./changes.ts";

/** All but `event` is what `kaplore history -o json` prints. */
export type ObjectWrite = {
  event: EventRef;
  time: string | null;
  verb: string;
  subresource?: string;
  user: string | null;
  as?: string;
  client?: string;
  userAgent?: string;
  code: number | null;
  /** Why it failed. */
  reason?: string;
  dryRun?: true;
  /** It deleted the whole collection, or with `selector` those that matched. */
  collection?: true;
  selector?: string;
  auditId?: string;
  /** Missing where the log does not tell. Empty for a write that made, deleted or failed to change the object. */
  changes?: FieldChange[];
  /** The audit level that would have shown its changes. */
  needsLevel?: "RequestResponse";
};

/** `isWhole` if `leaves` are the whole object as the server stored it. */
type KnownObject = { leaves: Leaves; isWhole: boolean };
type Effect = { changes?: FieldChange[]; after: KnownObject };

const UNKNOWN: KnownObject = { leaves: new Map(), isWhole: false };

function parametersOf(url: string): URLSearchParams {
  return new URLSearchParams(url.includes("?") ? url.slice(url.indexOf("?")) : "");
}

/** A Scale leaves out a count of 0. */
const replicasIn = (scale: JsonObject): Leaves => new Map([["spec.replicas", asObject(scale.spec).replicas ?? 0]]);

function byPatch(known: KnownObject, patch: Leaves, isWhole: boolean): Effect {
  const { changes, after } = patched(known.leaves, patch);
  return { changes, after: { leaves: after, isWhole } };
}

/** `request` and `response` are the bodies, where they were logged. */
function effectOf(
  known: KnownObject,
  verb: string,
  subresource: string | undefined,
  request: unknown,
  response: unknown,
): Effect {
  const answer = isObject(response) && response.kind !== "Status" ? response : undefined;
  const isPatch = verb === "PATCH" || verb === "APPLY";
  if (subresource === "scale") {
    const scale = answer ?? (isPatch ? undefined : request);
    if (isObject(scale)) return byPatch(known, replicasIn(scale), known.isWhole);
  } else if (answer) {
    const after = { leaves: leavesOf(answer), isWhole: true };
    if (known.isWhole) return { changes: changesBetween(known.leaves, after.leaves), after };
    if (!isPatch || !request) return { after };
    return { changes: patched(known.leaves, leavesOfPatch(request)).changes, after };
  }
  if (!request) return { after: UNKNOWN };
  if (isPatch) return byPatch(known, leavesOfPatch(request), false);
  // The server adds defaults to what it is sent, so only fields that both sides have can be compared.
  const leaves = leavesOf(request);
  const changes = changesBetween(known.leaves, leaves).filter(({ from, to }) => from !== null && to !== null);
  return { changes: changes.length ? changes : undefined, after: { leaves, isWhole: false } };
}

/** Whether a delete of a collection answered with the list of what it deleted, and the object is not in it. */
export function spared({ fields }: LogEvent, name: string): boolean {
  const { items } = asObject(fields.responseObject);
  return Array.isArray(items) && !items.some((item) => asObject(asObject(item).metadata).name === name);
}

export class WriteReader {
  #known = UNKNOWN;

  /** Is given each write's fullest record, oldest first. */
  read(ref: EventRef, { time, request, fields, format }: LogEvent): ObjectWrite {
    const { verb = "", resource, subresource, name, url = "", user, client, userAgent, code, auditId } = request ?? {};
    const audit = format === "audit" ? fields : {};
    const parameters = parametersOf(url);
    const status = asObject(audit.responseStatus);
    const isSecret = resource === "secrets";
    const hasFailed = code !== undefined && code >= 400;
    const isCollection = verb === "DELETE" && !name;
    const selectors = [...parameters.getAll("labelSelector"), ...parameters.getAll("fieldSelector")];
    const write: ObjectWrite = {
      event: ref,
      time,
      verb,
      subresource,
      user: user ?? null,
      as: asText(asObject(audit.impersonatedUser).username),
      client,
      userAgent,
      code: code ?? null,
      // The server's message can quote the body.
      reason: hasFailed ? ((isSecret ? undefined : asText(status.message)) ?? asText(status.reason)) : undefined,
      dryRun: parameters.has("dryRun") || Array.isArray(asObject(audit.requestObject).dryRun) || undefined,
      collection: isCollection || undefined,
      selector: (isCollection && selectors.join(",")) || undefined,
      auditId,
      changes: [],
    };
    // An eviction, a binding or a token is posted to the object, but is not the object.
    const isOwnBody = verb !== "DELETE" && !(verb === "POST" && subresource);
    // A write that timed out may have been stored all the same.
    if (write.dryRun || (hasFailed && code < 500) || subresource === "token") return write;
    if (hasFailed || !isOwnBody) {
      this.#known = UNKNOWN;
      return write;
    }
    const isNew = verb === "POST" || code === 201;
    const { changes, after } = effectOf(
      isNew ? UNKNOWN : this.#known,
      verb,
      subresource,
      audit.requestObject,
      audit.responseObject,
    );
    this.#known = after;
    if (isNew) return write;
    if (changes) return { ...write, changes: isSecret ? changes.map(withoutSecrets) : changes };
    return { ...write, changes, needsLevel: audit.responseObject ? undefined : "RequestResponse" };
  }
}
