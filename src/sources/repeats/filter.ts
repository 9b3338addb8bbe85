// Takes out of one log, as it is read, the events that another delivers.

import type { Block } from "../../decode/block.ts";
import { addTo } from "../../util/collections.ts";
import { EventIndex, type Fingerprint, fingerprintsOf, keyOf, UNKNOWN } from "./fingerprint.ts";

/** Two followed copies of a log are never further apart than this many events. */
const RECENT_EVENTS = 50_000;

function selectEvents(block: Block, kept: number[]): Block {
  const { bytes, starts, lines, stamps, origins } = block;
  const texts = kept.map((index) => bytes.subarray(starts[index], starts[index + 1]));
  const newStarts = new Uint32Array(kept.length);
  for (let index = 1; index < kept.length; index++) newStarts[index] = newStarts[index - 1] + texts[index - 1].length;
  const pick = (values: ArrayLike<number>): number[] => kept.map((index) => values[index]);
  return {
    ...block,
    bytes: Buffer.concat(texts),
    starts: newStarts,
    lines: Uint32Array.from(pick(lines)),
    stamps: stamps && { times: Float64Array.from(pick(stamps.times)), zones: Int8Array.from(pick(stamps.zones)) },
    origins: origins && { ...origins, ids: Uint32Array.from(pick(origins.ids)) },
    continues: block.continues && kept[0] === 0,
  };
}

export class RepeatFilter {
  /** The followed logs that are copies of this one. A new event is kept by whichever reads it first. */
  readonly partners = new Set<RepeatFilter>();
  #isKnownRepeat: ((event: Fingerprint) => unknown) | undefined;
  /** How often each of the latest events was read, in two generations so that the older can be dropped at once. */
  #recent = [new Map<number, number>(), new Map<number, number>()];
  #keptLast = true;

  get isActive(): boolean {
    return this.#isKnownRepeat !== undefined || this.partners.size > 0;
  }

  /** These events were found in another log before reading began. */
  dropAll(repeats: readonly Fingerprint[]): void {
    this.#isKnownRepeat = new EventIndex(repeats).matcher();
  }

  apply(block: Block): Block | undefined {
    if (!this.isActive) return block;
    const kept: number[] = [];
    for (const [index, event] of fingerprintsOf(block).entries()) {
      if (index > 0 || !block.continues) this.#keptLast = !this.#isKnownRepeat?.(event) && !this.#isRecentRepeat(event);
      if (this.#keptLast) kept.push(index);
    }
    if (kept.length === block.starts.length) return block;
    return kept.length > 0 ? selectEvents(block, kept) : undefined;
  }

  #timesRead(key: number): number {
    return (this.#recent[0].get(key) ?? 0) + (this.#recent[1].get(key) ?? 0);
  }

  #isRecentRepeat({ text, place, moment, isTimed }: Fingerprint): boolean {
    if (this.partners.size === 0 || (!isTimed && moment === UNKNOWN)) return false;
    const key = isTimed ? text : keyOf(text, place, moment);
    if (this.#recent[0].size >= RECENT_EVENTS) this.#recent = [new Map(), this.#recent[0]];
    addTo(this.#recent[0], key, 1);
    return [...this.partners].some((partner) => partner.#timesRead(key) >= this.#timesRead(key));
  }
}
