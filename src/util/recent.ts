import { entryOf } from "./collections.ts";
import { detached } from "./latin1.ts";

const SLOTS = 1024;

function hashOfEnds(text: string): number {
  const { length } = text;
  if (length < 2) return length;
  const ends = text.charCodeAt(0) * 131 + text.charCodeAt(length - 1) * 31 + text.charCodeAt(length - 2) * 7;
  return ends + text.charCodeAt(length >> 1) * 17 + length * 61;
}

/** Tells apart long texts that a few letters do not. It takes in every other four bytes. */
export function hashOfBytes(bytes: DataView, from: number, to: number): number {
  let hash = to - from;
  for (let at = (to - 4) | 0; at >= from; at = (at - 8) | 0)
    hash = ((hash << 5) | (hash >>> 27)) ^ bytes.getInt32(at, true);
  return Math.imul(hash ^ (hash >>> 15), 0x9e3779b1) >>> 16;
}

/** Longer texts are rarely seen again, and are not worth their room. */
const MAX_LENGTH = 2000;

/**
 * Remembers what a function gave for recent texts. A Map hashes the whole of each fresh string, in a slow call, where a
 * few letters nearly always find it sooner. It holds on to the texts, and so to the pages that they were cut from.
 */
export class Recent<Value> {
  readonly #texts: (string | undefined)[] = new Array(SLOTS).fill(undefined);
  readonly #values: (Value | undefined)[] = new Array(SLOTS).fill(undefined);

  get(text: string, workOut: (text: string) => Value, hash = hashOfEnds(text)): Value {
    const slot = hash & (SLOTS - 1);
    if (this.#texts[slot] !== text) {
      this.#values[slot] = workOut(text);
      this.#texts[slot] = this.kept(text);
    }
    return this.#values[slot] as Value;
  }

  protected kept(text: string): string | undefined {
    return text;
  }
}

/** For one that outlives a job: it keeps copies. */
export class Lasting<Value> extends Recent<Value> {
  protected override kept(text: string): string | undefined {
    return text.length > MAX_LENGTH ? undefined : detached(text);
  }
}

/** Gives one value for each text, made when it is first asked for. */
export function dictionary<Value>(create: (text: string) => Value): (text: string) => Value {
  const [all, recent] = [new Map<string, Value>(), new Recent<Value>()];
  const lookUp = (text: string): Value => entryOf(all, text, () => create(text));
  return (text) => recent.get(text, lookUp);
}
