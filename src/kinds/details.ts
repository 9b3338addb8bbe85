// How often each detail had each value.
import { addTo } from "../util/collections.ts";
import type { DetailName } from "./symptom.ts";

/**
 * One segment's counts of details. Detail `i` has the name `nameList[names[i]]` and the value `values[i]`. For each
 * episode `pairs` has how many details it has, and then each one's index and count.
 */
export type Tallies = {
  pairs: Uint32Array;
  names: Uint8Array;
  nameList: readonly DetailName[];
  values: readonly string[];
};

/**
 * These may differ in every line, so only so many values of each are kept. They are the first in alphabetical order, as
 * that choice is the same wherever the log is cut into segments.
 */
const MOST_VALUES: Partial<Record<DetailName, number>> = { address: 8, reason: 8, serial: 8, object: 32 };

/** No detail loses a value while it has no more than this. */
export const FEWEST_VALUES = Math.min(...Object.values(MOST_VALUES));

export class ValueTally {
  readonly counts = new Map<string, number>();
  readonly #most: number;
  /** The values kept, in alphabetical order, if there is a limit. */
  readonly #kept: string[] = [];

  constructor(name: DetailName) {
    this.#most = MOST_VALUES[name] ?? 0;
  }

  add(value: string, count: number): void {
    const kept = this.#kept;
    if (this.#most && kept.length === this.#most && value > kept[kept.length - 1]) return;
    addTo(this.counts, value, count);
    if (!this.#most || this.counts.size === kept.length) return;
    let at = kept.length;
    for (; at > 0 && kept[at - 1] > value; at--) kept[at] = kept[at - 1];
    kept[at] = value;
    if (kept.length > this.#most) this.counts.delete(kept.pop() as string);
  }
}
