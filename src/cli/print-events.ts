// Prints the matches: in order as they arrive, or the slowest first.

import { EventWriter } from "../output/event-writer.ts";
import { nextMatch } from "../query/mask.ts";
import type { Matches, Scan } from "../query/matches.ts";
import { slowestOf } from "../query/slowest.ts";
import { type EventPosition, merge, type Picker } from "../store/order.ts";
import { eventBytes, readLines, type Segment } from "../store/segment.ts";
import { groupBy } from "../util/collections.ts";
import type { Options } from "./options.ts";
import { write } from "./output.ts";

const formatOf = ({ output }: Options): "text" | "json" => (output === "json" ? "json" : "text");

export const columnsToPrint = (options: Options): "duration"[] => (options.sort ? ["duration"] : []);

/** A copy of one event that outlives its segment. */
function copied({ segment, index }: EventPosition): Pick<EventPosition, "segment" | "index"> {
  const lines = readLines(segment);
  const bytes = Buffer.from(eventBytes(segment, index));
  const starts = new Uint32Array(index + 1);
  return { segment: { ...segment, starts, lines, count: index + 1, text: { bytes, length: bytes.length } }, index };
}

/** Decides what is printed round each match, as `grep -C` does. */
class ContextWindow {
  readonly #writer: EventWriter;
  readonly #size: number;
  #before: Pick<EventPosition, "segment" | "index">[] = [];
  #unsaved = 0;
  #owed = 0;
  #skipped = 0;
  #hasPrinted = false;

  constructor(writer: EventWriter, size: number) {
    this.#writer = writer;
    this.#size = size;
  }

  get isOwed(): boolean {
    return this.#owed > 0;
  }

  match({ segment, index }: EventPosition): void {
    if (this.#hasPrinted && this.#skipped > this.#size) this.#writer.addGap();
    if (this.#skipped)
      for (const held of this.#before.splice(0).slice(-this.#size)) this.#writer.add(held.segment, held.index);
    this.#writer.add(segment, index);
    this.#hasPrinted = true;
    this.#owed = this.#size;
    this.#skipped = this.#unsaved = 0;
  }

  other(place: EventPosition): void {
    if (this.#owed > 0) {
      this.#owed--;
      this.#writer.add(place.segment, place.index);
      return;
    }
    this.#skipped++;
    this.#unsaved++;
    if (this.#before.push(place) > 2 * this.#size + 64) this.#before = this.#before.slice(-this.#size);
  }

  /** The segments read so far are about to be dropped. */
  save(): void {
    const held = this.#before.slice(-this.#size);
    this.#before = held.map((place, at) =>
      at >= held.length - this.#unsaved ? copied(place as EventPosition) : place,
    );
    this.#unsaved = 0;
  }
}

/** One input that is in order can be printed a segment at a time. Anything else is filtered first, and then merged. */
async function* matchedBatches(scan: Scan, segments: Segment[]): AsyncGenerator<Matches[]> {
  const { inputs } = scan.store;
  const isInOrder = inputs.length === 1 && inputs[0].laneCount === 1;
  const lot: Matches[] = [];
  for await (const matches of scan.match(segments)) {
    if (isInOrder) yield [matches];
    else lot.push(matches);
  }
  yield lot;
}

/** Gives the number of matches printed. */
export async function printInOrder(scan: Scan, options: Options): Promise<number> {
  const { store } = scan;
  const { limit = Number.POSITIVE_INFINITY, context = 0 } = options;
  const writer = new EventWriter({ format: formatOf(options), pool: store.pool, write });
  const window = new ContextWindow(writer, context);
  let printed = 0;
  const isDone = (): boolean => printed >= limit && !window.isOwed;
  reading: for await (const segments of scan.arrivals()) {
    for await (const lot of matchedBatches(scan, segments)) {
      const mask = new Map(lot.map((matches) => [matches.segment, matches.mask]));
      const maskOf = (segment: Segment): Uint8Array => mask.get(segment) as Uint8Array;
      const pick: Picker = context ? (_, index) => index : (segment, index) => nextMatch(maskOf(segment), index, 1);
      const chains = [...groupBy(mask.keys(), ({ input }) => input).values()].map((chain) => [chain, 0] as const);
      for (const place of merge(chains, pick, 1)) {
        if (isDone()) break;
        if (printed < limit && (!context || maskOf(place.segment)[place.index] === 1)) {
          window.match(place);
          printed++;
        } else window.other(place);
        if (writer.isFull) await writer.send();
      }
      await writer.send();
      if (isDone()) break reading;
    }
    window.save();
  }
  await writer.end();
  return printed;
}

export async function printSlowestFirst(scan: Scan, options: Options): Promise<number> {
  const { store } = scan;
  const matches: Matches[] = [];
  for await (const each of scan.match(store.segments)) matches.push(each);
  const writer = new EventWriter({ format: formatOf(options), pool: store.pool, write, isScattered: true });
  let printed = 0;
  for (const { segment, index } of slowestOf(matches, options.limit)) {
    writer.add(segment, index);
    printed++;
    if (writer.isFull) await writer.send();
  }
  await writer.end();
  return printed;
}
