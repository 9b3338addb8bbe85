// What a segment's audit records show besides symptoms: who was allowed by what right, and what got no answer.
import type { ParsedEvent } from "../parse/parsed-event.ts";
import { entryOf } from "../util/collections.ts";
import { allFromLatin1 } from "../util/latin1.ts";
import type { Caller } from "./control-plane.ts";
import { annotationOf, isWrite } from "./requests.ts";

export type AuditSummary = {
  /** With the indexes of the first and the last of their records. */
  callers: (Caller & { first: number; last: number })[];
  /** By audit id, the writes that are received here and not answered here. */
  received: Map<string, number>;
  /** The audit ids of writes that are answered here, and may have been received in an earlier segment. */
  answered: string[];
  /** Some write is both received and answered here, so the policy keeps both stages. */
  hasPairs: boolean;
};

/** Records are written a little out of the order of their times. */
const DISORDER_MS = 1000;

type SegmentCaller = AuditSummary["callers"][number];

/** Its texts are slices of a page until `finish` decodes them, all at one go. */
export class AuditSummariser {
  /** By user and then address. Agents and grants are long, and quicker to compare than to hash. */
  readonly #callersOf = new Map<string, Map<string, SegmentCaller[]>>();
  readonly #callers: SegmentCaller[] = [];
  readonly #received = new Map<string, number>();
  readonly #answered: string[] = [];
  #hasPairs = false;
  #firstTime: number | undefined;

  add(event: ParsedEvent, index: number): void {
    this.#firstTime ??= event.record.stamp.time;
    if (isWrite(event) && !event.isStream) this.#noteWrite(event, index);
    const { user, userAgent: agent = "", client = "", stage } = event.audit ?? {};
    // A watch is authenticated as it opens, and may end long after.
    const isLate = stage === "ResponseComplete" && event.isStream;
    if (!user || isLate || annotationOf(event, "authorization.k8s.io/decision") === "forbid") return;
    const grant = annotationOf(event, "authorization.k8s.io/reason") ?? "";
    const byClient = entryOf(this.#callersOf, user, () => new Map());
    const alike = entryOf(byClient, client, () => []);
    const known = alike.find((each) => each.agent === agent && each.grant === grant);
    if (known) known.last = index;
    else {
      const caller = { user, agent, client, grant, first: index, last: index };
      alike.push(caller);
      this.#callers.push(caller);
    }
  }

  finish(): AuditSummary {
    const callers = this.#callers;
    for (const key of ["user", "agent", "client", "grant"] as const) {
      const texts = allFromLatin1(callers.map((caller) => caller[key]));
      for (const [at, caller] of callers.entries()) caller[key] = texts[at];
    }
    const ids = allFromLatin1([...this.#received.keys()]);
    const received = new Map([...this.#received.values()].map((index, at) => [ids[at], index]));
    return { callers, received, answered: allFromLatin1(this.#answered), hasPairs: this.#hasPairs };
  }

  #noteWrite({ audit, record, durationMs = 0 }: ParsedEvent, index: number): void {
    const id = audit?.auditId;
    if (!id) return;
    if (audit.stage === "RequestReceived") this.#received.set(id, index);
    else if (this.#received.size && this.#received.delete(id)) this.#hasPairs = true;
    else if (!(record.stamp.time - durationMs > (this.#firstTime ?? 0) + DISORDER_MS)) this.#answered.push(id);
  }
}
