// What the text round an event says about it. Each kind of fact is looked for once, and only if it is asked for.
import { entryOf, firstIndex } from "../collections.ts";
import { readDuration } from "./go.ts";
import { DAY, MINUTE, timeOfDay } from "./stamp.ts";
import type { TraceHead } from "./trace-head.ts";
import { coveredMs } from "./trace-items.ts";

type Call = { start: number; end: number };

const WEBHOOK_TRACE =
  /\]: \\?"Call (?:mutating|validating) webhook[^\n(]*\((?:started: )?[\w-]+ (\d\d:[\d:.]+)[^\n(]*\(total time: ([^)]+)\)/g;
const ALLOCATION = '"allocated clusterIPs"';
const ALLOCATED_SERVICE = / service="([^"]+)"|,"v":\d,"service":\{"name":"([^"]+)","namespace":"([^"]+)"/y;
const LINE_CLOCK = /[IWEF]\d{4} (\d\d:\S+)|\{"ts":([\d.]+)/y;
/** A pod is rarely ready sooner than this after its Service is made. */
export const NEW_SERVICE_MS = 2 * MINUTE;
const ROUNDING_MS = 2;

function clockOfLine(text: string, start: number): number {
  LINE_CLOCK.lastIndex = start;
  const [, clock, epoch] = LINE_CLOCK.exec(text) ?? [];
  return clock ? timeOfDay(clock, 0) : Number(epoch) % DAY;
}

function* webhookCalls(text: string): Generator<Call> {
  for (const [, clock, total] of text.matchAll(WEBHOOK_TRACE)) {
    const start = timeOfDay(clock, 0);
    yield { start, end: start + readDuration(total) };
  }
}

export class Surroundings {
  readonly #texts: () => string[];
  #calls?: Call[];
  #allocations?: Map<string, number[]>;

  /** `texts` gives the events' own block, after the end of the one before it. */
  constructor(texts: () => string[]) {
    this.#texts = texts;
  }

  /** Up to 1.25 a webhook call is a trace of its own, and the trace of its request counts the time as storage. */
  webhookMsWithin({ startClock, durationMs }: TraceHead): number {
    this.#calls ??= this.#texts()
      .flatMap((text) => [...webhookCalls(text)])
      .sort((a, b) => a.start - b.start);
    const calls = this.#calls;
    const end = startClock + durationMs + ROUNDING_MS;
    const inside: Call[] = [];
    const first = firstIndex(calls.length, (index) => calls[index].start >= startClock - ROUNDING_MS);
    for (let index = first; index < calls.length && calls[index].start < end; index++) {
      if (calls[index].end <= end) inside.push(calls[index]);
    }
    return coveredMs(inside);
  }

  /** Whether the Service `namespace/name` was given its address about when this event was logged. */
  isNewService(service: string, event: string): boolean {
    this.#allocations ??= this.#findAllocations();
    const now = clockOfLine(event, 0);
    const isNear = (clock: number): boolean => (Math.abs(clock - now) + NEW_SERVICE_MS) % DAY < 2 * NEW_SERVICE_MS;
    return this.#allocations.get(service)?.some(isNear) ?? false;
  }

  #findAllocations(): Map<string, number[]> {
    const clocks = new Map<string, number[]>();
    for (const text of this.#texts()) {
      for (let at = text.indexOf(ALLOCATION); at >= 0; at = text.indexOf(ALLOCATION, at + 1)) {
        ALLOCATED_SERVICE.lastIndex = at + ALLOCATION.length;
        const match = ALLOCATED_SERVICE.exec(text);
        if (!match) continue;
        const service = match[1] ?? `${match[3]}/${match[2]}`;
        entryOf(clocks, service, () => []).push(clockOfLine(text, text.lastIndexOf("\n", at) + 1));
      }
    }
    return clocks;
  }
}
