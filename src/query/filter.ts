// A query made ready to run on segments.
import type { Field } from "../store/fields.ts";
import type { Needs } from "../store/jobs/index-job.ts";
import type { Segment } from "../store/segment.ts";
import { type Check, checkFor, needsOfAll } from "./checks.ts";
import { fullMask } from "./mask.ts";
import type { Meanings } from "./meanings.ts";
import { NONE, type Query, type QueryNode, termsIn } from "./tree.ts";

/** `field` is set if the clause reads that field's column and nothing else. */
type ClauseCheck = Check & { field: Field | undefined; isExclusion: boolean };

function soleField(node: QueryNode): Field | undefined {
  const fields = new Set(
    termsIn(node).map((term) => ("field" in term && term.field !== "audit" ? term.field : undefined)),
  );
  return fields.size === 1 ? [...fields][0] : undefined;
}

/** Whether an event can pass it just by lacking something. */
const isExclusion = (node: QueryNode): boolean =>
  termsIn(node).some((term) => term.negated !== (term.kind === "field" && term.values.includes(NONE)));

const splitAtAnd = (node: QueryNode): QueryNode[] => (node.kind === "and" ? node.operands.flatMap(splitAtAnd) : [node]);

function maskBy(checks: readonly Check[], segment: Segment): Uint8Array {
  const mask = fullMask(segment.count);
  for (const check of checks) check.narrow(segment, mask);
  return mask;
}

/** A mask has a byte for each event, which is 1 if it matches. The segment must have what `needs` lists. */
export class Filter {
  readonly needs: Needs;
  readonly #checks: ClauseCheck[];

  constructor({ clauses }: Query, meanings: Meanings) {
    this.#checks = clauses
      .flatMap(({ node }) => splitAtAnd(node))
      .map((node) => ({ ...checkFor(node, meanings), field: soleField(node), isExclusion: isExclusion(node) }));
    this.needs = needsOfAll(this.#checks.map(({ needs }) => needs));
  }

  /** Whether these fields' values are all that it looks at. */
  readsOnly(fields: readonly Field[]): boolean {
    return this.#checks.every(({ field }) => field && fields.includes(field));
  }

  hasClauseOn(field: Field): boolean {
    return this.#checks.some((check) => check.field === field);
  }

  maskOf(segment: Segment): Uint8Array {
    return maskBy(this.#checks, segment);
  }

  /** Clears each event that fails. A pane counts `without` the clauses on its own field. */
  narrow(segment: Segment, mask: Uint8Array, without?: Field): void {
    for (const check of this.#checks) if (!without || check.field !== without) check.narrow(segment, mask);
  }

  /** By only the clauses that leave events out, such as `-user:bob`. Nothing if there are none. */
  exclusionsOf(segment: Segment): Uint8Array | undefined {
    const checks = this.#checks.filter((check) => check.isExclusion);
    return checks.length ? maskBy(checks, segment) : undefined;
  }
}

/** What a query needs from the text, so that it can be worked out while the log loads. */
export const needsOf = (query: Query): Needs => new Filter(query, { corrections: [], times: new Map() }).needs;
