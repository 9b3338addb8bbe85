// Finds which of hundreds of literals a text has, in one pass over it and in any letter case.
import { viewOf } from "../util/latin1.ts";

/** The text is sampled six bytes at a time, at every second byte. A literal must span two samples to be sure of one. */
const SAMPLE = 6;
const STRIDE = 2;
const SHORTEST_LITERAL = SAMPLE + STRIDE - 1;
/** Anything after this is not searched. */
export const LONGEST_TEXT = 4096;
const TABLE_BITS = 15;
const [QUOTE, BACKSLASH] = ['"'.charCodeAt(0), "\\".charCodeAt(0)];

const folded = (code: number): number => code | 0x20;

const slotAt = (bytes: DataView, at: number): number =>
  (Math.imul(bytes.getInt32(at, true) | 0x20202020, 0x9e3779b1) +
    Math.imul(bytes.getUint16(at + 4, true) | 0x2020, 0x85ebca6b)) >>>
  (32 - TABLE_BITS);

/** A quote in the text may be escaped any number of times. */
function endsAt(text: Uint8Array, last: number, literal: Uint8Array): boolean {
  for (let own = literal.length - 1, at = last; own >= 0; own--, at--) {
    const code = literal[own];
    if (at < 0 || folded(text[at]) !== folded(code)) return false;
    if (code === QUOTE) while (at > 0 && text[at - 1] === BACKSLASH) at--;
  }
  return true;
}

export class LiteralIndex {
  /** For each slot, its place in `#buckets`. */
  readonly #slots = new Uint16Array(2 ** TABLE_BITS);
  /** `last` is how far the literal's last character lies from the start of the sample. */
  readonly #buckets: { literal: Uint8Array; id: number; last: number }[][] = [[]];
  /** V8 reads bytes several times sooner than the characters of a string that was cut from another. */
  readonly #copy = Buffer.alloc(LONGEST_TEXT);
  readonly #bytes = viewOf(this.#copy);

  add(literal: string, id: number): void {
    if (literal.length < SHORTEST_LITERAL) throw new Error(`the literal "${literal}" is too short to index`);
    this.#copy.write(literal.slice(-SHORTEST_LITERAL), "latin1");
    for (let at = 0; at < STRIDE; at++) {
      const slot = slotAt(this.#bytes, at);
      this.#slots[slot] ||= this.#buckets.push([]) - 1;
      this.#buckets[this.#slots[slot]].push({
        literal: Buffer.from(literal, "latin1"),
        id,
        last: SHORTEST_LITERAL - 1 - at,
      });
    }
  }

  /** The ids of the literals that the text has, each once, lowest first. Nothing if there are none. */
  idsIn(text: string): number[] | undefined {
    const slots = this.#slots;
    const bytes = this.#bytes;
    let found: number[] | undefined;
    for (let at = 0, end = this.#copy.write(text, "latin1") - SAMPLE; at <= end; at += STRIDE) {
      const bucket = slots[slotAt(bytes, at)];
      if (!bucket) continue;
      for (const { literal, id, last } of this.#buckets[bucket])
        if (at + last < text.length && endsAt(this.#copy, at + last, literal)) found = withId(found ?? [], id);
    }
    return found;
  }
}

/** `Array.sort` takes longer to set out than this takes for the few ids of one text. */
function withId(ids: number[], id: number): number[] {
  if (ids.includes(id)) return ids;
  let at = ids.length;
  for (; at > 0 && ids[at - 1] > id; at--) ids[at] = ids[at - 1];
  ids[at] = id;
  return ids;
}
