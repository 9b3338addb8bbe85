/** The first index below `length` at which `isPast` holds, given that it then goes on holding; else `length`. */
export function firstIndex(length: number, isPast: (index: number) => boolean): number {
  let low = 0;
  for (let high = length; low < high; ) {
    const middle = (low + high) >>> 1;
    if (isPast(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

type Lookup<Key, Value> = { get(key: Key): Value | undefined; set(key: Key, value: Value): unknown };

export function entryOf<Key, Value>(map: Lookup<Key, Value>, key: Key, create: () => NoInfer<Value>): Value {
  let value = map.get(key);
  if (value === undefined) {
    value = create();
    map.set(key, value);
  }
  return value;
}

/** Adds to a tally, which forgets a key whose count falls to nothing. */
export function addTo<Key>(tally: Map<Key, number>, key: Key, amount: number): void {
  const count = (tally.get(key) ?? 0) + amount;
  if (count) tally.set(key, count);
  else tally.delete(key);
}

/** Adds each key's count, or takes it off again. */
export function addCounts<Key>(
  tally: Map<Key, number>,
  keys: readonly Key[],
  counts: ArrayLike<number>,
  sign = 1,
): void {
  for (let id = 0; id < counts.length; id++) if (counts[id]) addTo(tally, keys[id], sign * counts[id]);
}

/** Nobody looks a name up among more ties than this, and sorting them would take longer than counting did. */
export const MOST_TIES_SORTED = 10_000;

/** Ties are in alphabetical order. */
export function largestFirst<Key>(tally: Map<Key, number>): [Key, number][] {
  if (tally.size < 2) return [...tally];
  const byName = ([a]: [Key, number], [b]: [Key, number]): number => (String(a) < String(b) ? -1 : 1);
  return [...groupBy(tally, ([, count]) => count)]
    .sort(([a], [b]) => b - a)
    .flatMap(([, ties]) => (ties.length > MOST_TIES_SORTED ? ties : ties.sort(byName)));
}

/** Far quicker than `Object.fromEntries`, and as safe with a key from a log. */
export function setField(fields: Record<string, unknown>, key: string, value: unknown): void {
  if (key === "__proto__") Object.defineProperty(fields, key, { value, enumerable: true, configurable: true });
  else fields[key] = value;
}

export function groupBy<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  let group: Item[] | undefined;
  let last: Key | undefined;
  for (const item of items) {
    const key = keyOf(item);
    if (!group || key !== last) group = entryOf(groups, key, () => []);
    group.push(item);
    last = key;
  }
  return groups;
}

/** The list itself if it is in order already. */
export function sortedBy<Item>(items: readonly Item[], compare: (a: Item, b: Item) => number): readonly Item[] {
  for (let at = 1; at < items.length; at++) if (compare(items[at - 1], items[at]) > 0) return items.toSorted(compare);
  return items;
}

export const sum = <Item>(items: readonly Item[], amountOf: (item: Item) => number): number =>
  items.reduce((total, item) => total + amountOf(item), 0);

/** As `flat()`, which is slow in V8 on long lists. */
export function concatenated<Item>(lists: Iterable<readonly Item[]>): Item[] {
  const all: Item[] = [];
  for (const list of lists) for (const item of list) all.push(item);
  return all;
}
