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

export function entryOf<Key, Value>(map: Map<Key, Value>, key: Key, create: () => NoInfer<Value>): Value {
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

export const largestFirst = <Key>(tally: Map<Key, number>): [Key, number][] =>
  [...tally].sort(([a, many], [b, more]) => more - many || (String(a) < String(b) ? -1 : 1));

export function groupBy<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) entryOf(groups, keyOf(item), () => []).push(item);
  return groups;
}

export const sum = <Item>(items: readonly Item[], amountOf: (item: Item) => number): number =>
  items.reduce((total, item) => total + amountOf(item), 0);
