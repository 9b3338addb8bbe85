// Finds which of hundreds of literals a text has, in one pass over its bytes and in any letter case.
import { latin1View } from "../util/latin1.ts";

/** The text is sampled this many bytes at a time. The longer the shortest literal is, the further apart samples lie. */
const SAMPLE = 6;
const TABLE_BITS = 15;
const [QUOTE, BACKSLASH] = ['"'.charCodeAt(0), "\\".charCodeAt(0)];

const folded = (code: number): number => code | 0x20;

const hashAt = (bytes: DataView, at: number): number =>
  (Math.imul(bytes.getInt32(at, true) | 0x20202020, 0x9e3779b1) +
    Math.imul(bytes.getUint16(at + 4, true) | 0x2020, 0x85ebca6b)) |
  0;

const slotOf = (hash: number): number => hash >>> (32 - TABLE_BITS);

/** The sample with this hash lies at `offset` in the literal. */
type Entry = { hash: number; literal: Uint8Array; offset: number; id: number; next: Entry | undefined };

/** Whether the literal lies round the sample at `at`. A quote in the text may be escaped any number of times. */
function liesAt({ literal, offset }: Entry, text: DataView, at: number, from: number, to: number): boolean {
  for (let own = offset, next = at; own < literal.length; own++, next++) {
    if (literal[own] === QUOTE) while (next < to && text.getUint8(next) === BACKSLASH) next++;
    if (next >= to || folded(text.getUint8(next)) !== folded(literal[own])) return false;
  }
  for (let own = offset - 1, next = at - 1; own >= 0; own--, next--) {
    if (literal[own + 1] === QUOTE) while (next >= from && text.getUint8(next) === BACKSLASH) next--;
    if (next < from || folded(text.getUint8(next)) !== folded(literal[own])) return false;
  }
  return true;
}

/** Where the literal's last stretch of this length begins: the last with no quote that could be escaped, if any. */
function stretchIn(literal: string, length: number): number {
  for (let at = literal.length - length; at >= 0; at--)
    if (!literal.slice(at + 1, at + length).includes('"')) return at;
  return literal.length - length;
}

export class LiteralIndex {
  readonly #stride: number;
  /** For each slot, its place in `#entries`. */
  readonly #slots = new Uint16Array(2 ** TABLE_BITS);
  readonly #entries: (Entry | undefined)[] = [undefined];

  constructor(literals: readonly { text: string; id: number }[]) {
    const shortest = literals.reduce((a, b) => (b.text.length < a.text.length ? b : a)).text;
    if (shortest.length <= SAMPLE) throw new Error(`the literal "${shortest}" is too short to index`);
    this.#stride = shortest.length - SAMPLE + 1;
    for (const { text, id } of literals) {
      const bytes = latin1View(text);
      const literal = new Uint8Array(bytes.buffer, bytes.byteOffset, text.length);
      for (let offset = stretchIn(text, shortest.length), left = this.#stride; left; offset++, left--) {
        const hash = hashAt(bytes, offset);
        const next = this.#entries[this.#slots[slotOf(hash)]];
        this.#slots[slotOf(hash)] = this.#entries.push({ hash, literal, offset, id, next }) - 1;
      }
    }
  }

  /** The ids of the literals that these bytes have, each once, lowest first. Nothing if there are none. */
  idsIn(text: DataView, from: number, to: number): number[] | undefined {
    const slots = this.#slots;
    const stride = this.#stride;
    let found: number[] | undefined;
    for (let at = from; at <= to - SAMPLE; at += stride) {
      const hash = hashAt(text, at);
      const place = slots[slotOf(hash)];
      if (place === 0) continue;
      for (let entry = this.#entries[place]; entry !== undefined; entry = entry.next)
        if (entry.hash === hash && liesAt(entry, text, at, from, to)) found = withId(found ?? [], entry.id);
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
