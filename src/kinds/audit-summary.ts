// What a segment's audit records show besides symptoms: who was allowed by what right, and what got no answer.
import type { ParsedEvent } from "../parse/parsed-event.ts";
import { entryOf } from "../util/collections.ts";
import { allFromLatin1 } from "../util/latin1.ts";
import { dictionary } from "../util/recent.ts";
import type { Caller } from "./control-plane.ts";
import { annotationOf, isWrite } from "./requests.ts";

/** Each caller is six numbers: the indexes in `texts` of its four parts, and those of its first and last records. */
type PackedCallers = { texts: string[]; numbers: Uint32Array };

const NUMBERS_PER_CALLER = 6;
/** More than a segment has room for. */
const MOST_TEXTS = 2 ** 20;

export function* unpackedCallers({
  texts,
  numbers,
}: PackedCallers): Generator<Caller & { first: number; last: number }> {
  for (let at = 0; at < numbers.length; at += NUMBERS_PER_CALLER) {
    const [user, agent, client, grant, first, last] = numbers.subarray(at, at + NUMBERS_PER_CALLER);
    yield { user: texts[user], agent: texts[agent], client: texts[client], grant: texts[grant], first, last };
  }
}

export type AuditSummary = {
  callers: PackedCallers;
  /** By audit id, the writes that are received here and not answered here. */
  received: Map<string, number>;
  /** The audit ids of writes that are answered here, and may have been received in an earlier segment. */
  answered: string[];
  /** Some write is both received and answered here, so the policy keeps both stages. */
  hasPairs: boolean;
};

/** Records are written a little out of the order of their times. */
const DISORDER_MS = 1000;

/** Its texts are slices of a page until `finish` decodes them, all at one go. */
export class AuditSummariser {
  readonly #texts: string[] = [];
  readonly #idOf = dictionary((text) => this.#texts.push(text) - 1);
  /** Where each caller's numbers begin, by the ids of its user and its address. */
  readonly #placesOf = new Map<number, number[]>();
  readonly #callers: number[] = [];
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
    this.#noteCaller(this.#idOf(user), this.#idOf(agent), this.#idOf(client), this.#idOf(grant), index);
  }

  finish(): AuditSummary {
    const callers = { texts: allFromLatin1(this.#texts), numbers: new Uint32Array(this.#callers) };
    const ids = allFromLatin1([...this.#received.keys()]);
    const received = new Map([...this.#received.values()].map((index, at) => [ids[at], index]));
    return { callers, received, answered: allFromLatin1(this.#answered), hasPairs: this.#hasPairs };
  }

  #noteCaller(user: number, agent: number, client: number, grant: number, index: number): void {
    const callers = this.#callers;
    const places = entryOf(this.#placesOf, user * MOST_TEXTS + client, () => []);
    const known = places.find((at) => callers[at + 1] === agent && callers[at + 3] === grant);
    if (known === undefined) places.push(callers.push(user, agent, client, grant, index, index) - NUMBERS_PER_CALLER);
    else callers[known + 5] = index;
  }

  #noteWrite({ audit, record, durationMs = 0 }: ParsedEvent, index: number): void {
    const id = audit?.auditId;
    if (!id) return;
    if (audit.stage === "RequestReceived") this.#received.set(id, index);
    else if (this.#received.size && this.#received.delete(id)) this.#hasPairs = true;
    else if (!(record.stamp.time - durationMs > (this.#firstTime ?? 0) + DISORDER_MS)) this.#answered.push(id);
  }
}
