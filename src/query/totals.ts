// The parts that `aggregate` gives for each segment, merged.
import { entryOf, MOST_TIES_SORTED } from "../util/collections.ts";
import { type Aggregation, type Groups, KEEP } from "./aggregate.ts";

type Kept = { numbers: Float64Array; groups: Uint32Array };

/** Sorts numbers by group and then by size, in one array. NaN is left out. */
function sortedByGroup(parts: readonly Kept[], size: number): (group: number) => Float64Array {
  const eachNumber = (take: (group: number, number: number) => void): void => {
    for (const { numbers, groups } of parts) {
      for (let at = 0; at < numbers.length; at++) if (!Number.isNaN(numbers[at])) take(groups[at], numbers[at]);
    }
  };
  const starts = new Uint32Array(size + 1);
  eachNumber((group) => starts[group + 1]++);
  for (let group = 0; group < size; group++) starts[group + 1] += starts[group];
  const all = new Float64Array(starts[size]);
  const ends = starts.slice();
  eachNumber((group, number) => {
    all[ends[group]++] = number;
  });
  const numbersOf = (group: number): Float64Array => all.subarray(starts[group], starts[group + 1]);
  for (let group = 0; group < size; group++) if (ends[group] - starts[group] > 1) numbersOf(group).sort();
  return numbersOf;
}

/** Groups are numbered as they first occur, and none is empty. */
export class Totals<Name extends string = never> {
  readonly values: (string | null)[][];
  readonly buckets: number[] = [];
  readonly counts: number[] = [];
  readonly #aggregation: Aggregation<Name>;
  readonly #groups = new Map<string | null, number>();
  readonly #figures = new Map<Name, number[]>();
  readonly #kept = new Map<Name, Kept[]>();

  constructor(aggregation: Aggregation<Name>) {
    this.#aggregation = aggregation;
    this.values = aggregation.by.map(() => []);
  }

  add(part: Groups<Name>): void {
    const merged = part.counts.map((count, own) => (count ? this.#count(part, own) : -1));
    const { measures } = this.#aggregation;
    for (const name in measures) {
      const { keep } = measures[name];
      const { numbers, groups = new Uint32Array(0) } = part.measures[name];
      if (keep === "all") {
        entryOf(this.#kept, name, () => []).push({ numbers, groups: groups.map((own) => merged[own]) });
        continue;
      }
      const figures = this.figures(name);
      while (figures.length < this.counts.length) figures.push(KEEP[keep].start);
      merged.forEach((group, own) => {
        if (group >= 0) figures[group] = KEEP[keep].merge(figures[group], numbers[own]);
      });
    }
  }

  valuesOf(group: number): (string | null)[] {
    return this.values.map((values) => values[group]);
  }

  /** The numbers of the groups: by `compare`, then with the largest count first, and then by name. */
  ordered(compare: (a: number, b: number) => number = () => 0): Uint32Array {
    const { counts, values, buckets } = this;
    const bySize = (a: number, b: number): number => compare(a, b) || counts[b] - counts[a];
    const byName = (a: number, b: number): number => {
      const differing = values.find((each) => each[a] !== each[b]);
      return differing ? (String(differing[a]) < String(differing[b]) ? -1 : 1) : buckets[a] - buckets[b];
    };
    const groups = Uint32Array.from(counts.map((_, group) => group).sort(bySize));
    for (let from = 0, to = 1; from < groups.length; from = to++) {
      while (to < groups.length && !bySize(groups[from], groups[to])) to++;
      if (to - from > 1 && to - from <= MOST_TIES_SORTED) groups.subarray(from, to).sort(byName);
    }
    return groups;
  }

  /** Each group's sum, least or greatest. */
  figures(name: Name): number[] {
    return entryOf(this.#figures, name, () => []);
  }

  /** For a measure that keeps `all`: gives a group's numbers, from the least up. */
  sorted(name: Name): (group: number) => Float64Array {
    return sortedByGroup(this.#kept.get(name) ?? [], this.counts.length);
  }

  /** Adds a part's group to the one that it belongs to, and gives that one's number. */
  #count({ values, buckets, counts }: Groups<Name>, own: number): number {
    const isSingle = values.length === 1 && !buckets;
    const key = isSingle ? values[0][own] : JSON.stringify([buckets?.[own], ...values.map((each) => each[own])]);
    let group = this.#groups.get(key);
    if (group === undefined) {
      group = this.counts.push(0) - 1;
      this.#groups.set(key, group);
      for (let at = 0; at < values.length; at++) this.values[at].push(values[at][own]);
      if (buckets) this.buckets.push(buckets[own]);
    }
    this.counts[group] += counts[own];
    return group;
  }
}
