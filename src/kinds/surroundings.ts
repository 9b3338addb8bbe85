// What the text round an event says about it. Each kind of fact is looked for once, and only if it is asked for.

import type { LogRecord } from "../parse/record.ts";
import type { TraceHead } from "../parse/trace/head.ts";
import { coveredMs } from "../parse/trace/items.ts";
import { entryOf, firstIndex } from "../util/collections.ts";
import { readDuration } from "../util/go.ts";
import { matchAt } from "../util/matching.ts";
import { Recent } from "../util/recent.ts";
import { DAY, MINUTE, type TimeRange, timeOfDay } from "../util/time.ts";
import type { Precedent } from "./message-symptom.ts";

/** When a Service was given an address, as far as the texts have been `searched`, and how and when a call last failed. */
type Allocations = { clocks: number[]; searched: number; cause?: string; failedAt: number };

const WEBHOOK_TRACE =
  /(?<=\]: \\?")Call (?:mutating|validating) webhook[^\n(]*\((?:started: )?[\w-]+ (\d\d:[\d:.]+)[^\n(]*\(total time: ([^)]+)\)/y;
const ALLOCATION = '"allocated clusterIPs"';
const LINE_CLOCK = /[IWEF]\d{4} (\d\d:\S+)|\{"ts":([\d.]+)/y;
/** A pod is rarely ready sooner than this after its Service is made. */
export const NEW_SERVICE_MS = 2 * MINUTE;
const ROUNDING_MS = 2;

function clockOfLine(text: string, start: number): number {
  const [, clock, epoch] = matchAt(LINE_CLOCK, text, start) ?? [];
  return clock ? timeOfDay(clock, 0) : Number(epoch) % DAY;
}

function allocationsIn(text: string, service: string, isJson: boolean): number[] {
  const [namespace, name] = service.split("/");
  const wanted = isJson
    ? `"service":{"name":"${name}","namespace":"${namespace}"`
    : `${ALLOCATION} service="${service}"`;
  const clocks: number[] = [];
  for (let at = text.indexOf(wanted); at >= 0; at = text.indexOf(wanted, at + 1)) {
    const line = text.lastIndexOf("\n", at) + 1;
    if (text.slice(line, at + wanted.length).includes(ALLOCATION)) clocks.push(clockOfLine(text, line));
  }
  return clocks;
}

function webhookCalls(text: string): TimeRange[] {
  const calls: TimeRange[] = [];
  for (let at = text.indexOf("Call "); at >= 0; at = text.indexOf("Call ", at + 1)) {
    const match = matchAt(WEBHOOK_TRACE, text, at);
    if (!match) continue;
    const start = timeOfDay(match[1], 0);
    calls.push({ start, end: start + readDuration(match[2]) });
  }
  return calls;
}

export class Surroundings {
  /** By message. */
  readonly precedents = new Recent<Precedent>();
  readonly #read: () => string[];
  #alreadyRead?: string[];
  #calls?: TimeRange[];
  readonly #allocations = new Map<string, Allocations>();
  #textsReached = 1;

  /** `texts` gives the end of the block before, and then the pages of the events' own. */
  constructor(texts: () => string[]) {
    this.#read = texts;
  }

  /** The events that are asked about from now on are those of the next page. */
  advance(): void {
    this.#textsReached++;
  }

  #texts(): string[] {
    this.#alreadyRead ??= this.#read();
    return this.#alreadyRead;
  }

  /** Up to 1.25 a webhook call is a trace of its own, and the trace of its request counts the time as storage. */
  webhookMsWithin({ startClock, durationMs }: TraceHead): number {
    this.#calls ??= this.#texts()
      .flatMap(webhookCalls)
      .sort((a, b) => a.start - b.start);
    const calls = this.#calls;
    const end = startClock + durationMs + ROUNDING_MS;
    const inside: TimeRange[] = [];
    const first = firstIndex(calls.length, (index) => calls[index].start >= startClock - ROUNDING_MS);
    for (let index = first; index < calls.length && calls[index].start < end; index++) {
      if (calls[index].end <= end) inside.push(calls[index]);
    }
    return coveredMs(inside);
  }

  /** Whether the Service `namespace/name` was given its address at about the time at which this call to it failed. */
  isNewService(service: string, cause: string | undefined, { format, stamp: { time } }: LogRecord): boolean {
    const known = entryOf(this.#allocations, service, () => ({ clocks: [], searched: 0, failedAt: Number.NaN }));
    // Only the first of a run of failures is worth a search, and only a missing Service can be made after it.
    if (cause !== known.cause || !(time - known.failedAt < NEW_SERVICE_MS)) {
      const texts = this.#texts().slice(known.searched, cause === "no-service" ? undefined : this.#textsReached);
      known.clocks.push(...texts.flatMap((text) => allocationsIn(text, service, format === "json")));
      known.searched += texts.length;
    }
    known.cause = cause;
    known.failedAt = time;
    return known.clocks.some((clock) => (Math.abs(clock - (time % DAY)) + NEW_SERVICE_MS) % DAY < 2 * NEW_SERVICE_MS);
  }
}
