// What a segment's audit records show besides symptoms: who was allowed by what right, and what got no answer.
import type { ParsedEvent } from "../parse/parsed-event.ts";
import { entryOf } from "../util/collections.ts";
import { detached, fromLatin1 } from "../util/latin1.ts";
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

export class AuditSummariser {
  readonly #callers = new Map<string, AuditSummary["callers"][number]>();
  readonly #summary: Omit<AuditSummary, "callers"> = { received: new Map(), answered: [], hasPairs: false };
  #firstTime: number | undefined;

  add(event: ParsedEvent, index: number): void {
    this.#firstTime ??= event.record.stamp.time;
    if (isWrite(event) && !event.isStream) this.#noteWrite(event, index);
    const { user, userAgent: agent = "", client = "" } = event.request ?? {};
    // A watch is authenticated as it opens, and may end long after.
    const isLate = event.audit?.stage === "ResponseComplete" && event.isStream;
    if (!user || isLate || annotationOf(event, "authorization.k8s.io/decision") === "forbid") return;
    const grant = annotationOf(event, "authorization.k8s.io/reason") ?? "";
    const caller = entryOf(this.#callers, `${user}\n${agent}\n${client}\n${grant}`, () => ({
      user: fromLatin1(user),
      agent: fromLatin1(agent),
      client: fromLatin1(client),
      grant: fromLatin1(grant),
      first: index,
      last: index,
    }));
    caller.last = index;
  }

  finish(): AuditSummary {
    return { ...this.#summary, callers: [...this.#callers.values()] };
  }

  #noteWrite(event: ParsedEvent, index: number): void {
    const summary = this.#summary;
    const id = event.request?.auditId;
    if (!id) return;
    const receivedAt = event.record.stamp.time - (event.durationMs ?? 0);
    if (event.audit?.stage === "RequestReceived") summary.received.set(detached(id), index);
    else if (summary.received.delete(id)) summary.hasPairs = true;
    else if (!(receivedAt > (this.#firstTime ?? 0) + DISORDER_MS)) summary.answered.push(detached(id));
  }
}
