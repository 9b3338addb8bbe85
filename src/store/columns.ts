// The store keeps no object and no string per event: only typed arrays, and a small dictionary for each segment.

import type { MessageCache } from "../kinds/examine.ts";
import { valuesOfKey } from "../parse/keys.ts";
import { valueText } from "../parse/pairs.ts";
import type { ParsedEvent } from "../parse/parsed-event.ts";
import { componentOfWait } from "../parse/trace/waits.ts";
import { firstIndex } from "../util/collections.ts";
import { allFromLatin1, toLatin1 } from "../util/latin1.ts";
import { dictionary } from "../util/recent.ts";
import { FIELD_TABLE, isField, type KeyColumn, type TextField } from "./fields.ts";
import { readTraits } from "./traits.ts";

export type Whole = Uint8Array | Uint16Array | Uint32Array;
/** Event `i` has the value `values[ids[i]]`. */
export type Coded = { ids: Whole; values: (string | null)[] };

/** Event `indexes[i]` has the value `numbers[i]`. Most events have none, and are left out. */
export type Numeric = { indexes: Whole; numbers: Float32Array | Float64Array };

/** NaN if the event has none. */
export function numberAt({ indexes, numbers }: Numeric, index: number): number {
  const at = firstIndex(indexes.length, (each) => indexes[each] >= index);
  return at < indexes.length && indexes[at] === index ? numbers[at] : Number.NaN;
}

/** As `numberAt`, but quicker for events that are asked for in order. */
export function numbersInOrder({ indexes, numbers }: Numeric): (index: number) => number {
  let at = 0;
  return (index) => {
    while (at < indexes.length && indexes[at] < index) at++;
    return at < indexes.length && indexes[at] === index ? numbers[at] : Number.NaN;
  };
}

type ReadValue = (event: ParsedEvent, cache: MessageCache) => string | undefined;

function readerOf(name: CodedName): ReadValue {
  if (isField(name)) return (FIELD_TABLE[name] as { read: ReadValue }).read;
  if (name === "wait") return ({ wait }) => wait && componentOfWait(wait);
  const key = toLatin1(name.slice("key:".length));
  return (event) => valuesOfKey(event, key).flat().map(valueText).join(",");
}

/** Two 32-bit hashes cut to the 53 bits that a double holds, so that millions of ids can be joined without strings. */
function fingerprint(id: string): number {
  let high = 0x811c9dc5;
  let low = id.length;
  for (let index = 0; index < id.length; index += 2) {
    const pair = id.charCodeAt(index) | (index + 1 < id.length ? id.charCodeAt(index + 1) << 16 : 0);
    high = Math.imul(high ^ (high >>> 13) ^ pair, 0x9e3779b1);
    low = Math.imul(low ^ (low >>> 15) ^ pair, 0x5bd1e995);
  }
  return (high >>> 11) * 2 ** 32 + (low >>> 0);
}

const NUMERIC = {
  duration: { Array: Float32Array, read: (event: ParsedEvent) => event.durationMs },
  auditKey: {
    Array: Float64Array,
    read: ({ request }: ParsedEvent) => (request?.auditId ? fingerprint(request.auditId) : undefined),
  },
};

/** `wait` is the subsystem in which a slow request spent its time. No query names it. */
export type CodedName = TextField | KeyColumn | "wait";
export type NumericName = keyof typeof NUMERIC;
export type ColumnName = CodedName | NumericName | "traits";
/** A coded column's `ids` are left empty when all its events are alike. */
export type Columns = Record<CodedName, Coded> & Record<NumericName, Numeric> & { traits: Uint8Array };

/** An array of the narrowest kind that holds `largest`. */
export const wholesUpTo = (largest: number, length: number): Whole =>
  new (largest < 2 ** 8 ? Uint8Array : largest < 2 ** 16 ? Uint16Array : Uint32Array)(length);

export function narrowest(numbers: ArrayLike<number>, largest: number): Whole {
  const narrow = wholesUpTo(largest, numbers.length);
  narrow.set(numbers);
  return narrow;
}

export type ColumnBuilder = {
  add(events: ParsedEvent[], first: number, cache: MessageCache): void;
  finish(): Columns[ColumnName];
};

class CodedBuilder implements ColumnBuilder {
  readonly #read: ReadValue;
  readonly #ids: Uint32Array;
  readonly #values: string[] = [];
  readonly #idOf = dictionary((value) => this.#values.push(value) - 1);

  constructor(name: CodedName, count: number) {
    this.#read = readerOf(name);
    this.#ids = new Uint32Array(count);
  }

  add(events: ParsedEvent[], first: number, cache: MessageCache): void {
    const read = this.#read;
    const ids = this.#ids;
    let none = -1;
    for (let index = 0; index < events.length; index++) {
      const value = read(events[index], cache);
      if (value === undefined) {
        if (none < 0) none = this.#idOf("");
        ids[first + index] = none;
        continue;
      }
      ids[first + index] = this.#idOf(value);
    }
  }

  finish(): Coded {
    const values = allFromLatin1(this.#values).map((value) => value || null);
    return { ids: values.length > 1 ? narrowest(this.#ids, values.length - 1) : new Uint8Array(0), values };
  }
}

class NumericBuilder implements ColumnBuilder {
  readonly #column: (typeof NUMERIC)[NumericName];
  readonly #indexes: number[] = [];
  readonly #numbers: number[] = [];

  constructor(name: NumericName) {
    this.#column = NUMERIC[name];
  }

  add(events: ParsedEvent[], first: number): void {
    for (let index = 0; index < events.length; index++) {
      const value = this.#column.read(events[index]);
      if (value === undefined) continue;
      this.#indexes.push(first + index);
      this.#numbers.push(value);
    }
  }

  finish(): Numeric {
    const indexes = this.#indexes;
    return { indexes: narrowest(indexes, indexes.at(-1) ?? 0), numbers: new this.#column.Array(this.#numbers) };
  }
}

function traitsBuilder(count: number): ColumnBuilder {
  const traits = new Uint8Array(count);
  return {
    add(events, first): void {
      for (let index = 0; index < events.length; index++) traits[first + index] = readTraits(events[index]);
    },
    finish: () => traits,
  };
}

export function columnBuilder(name: ColumnName, count: number): ColumnBuilder {
  if (name === "traits") return traitsBuilder(count);
  return name in NUMERIC ? new NumericBuilder(name as NumericName) : new CodedBuilder(name as CodedName, count);
}

let zeros = new Uint8Array(0);

/** Shared by everyone, so never to be written to. */
export function allZero(count: number): Uint8Array {
  if (zeros.length < count) zeros = new Uint8Array(count * 2);
  return zeros.subarray(0, count);
}
