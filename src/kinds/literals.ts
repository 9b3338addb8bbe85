// Finds which of hundreds of literals a text has, in one pass over its bytes and in any letter case.
//
// The text is sampled five bytes at a time, at a stride that cannot step over the shortest literal. Each literal is
// indexed by the samples that one stretch of it can give. Which stretch that is changes no result, only how many
// samples are false leads, so a literal that has had too many moves on to another.
import { viewOf } from "../util/latin1.ts";

const SAMPLE = 5;
const SHORTEST_LITERAL = 7;
const TABLE_BITS = 15;
const FALSE_LEADS_ALLOWED = 64;
const [QUOTE, BACKSLASH] = ['"'.charCodeAt(0), "\\".charCodeAt(0)];

const folded = (code: number): number => code | 0x20;
const sampleAt = (bytes: DataView, at: number): number =>
  (bytes.getInt32(at, true) | 0x20202020) ^ Math.imul(bytes.getUint8(at + 4) | 0x20, 0x85ebca6b);
const slotOf = (sample: number): number => Math.imul(sample, 0x9e3779b1) >>> (32 - TABLE_BITS);

/** `stretch` is where its stretch begins. It has been through all that it has `rounds` times. */
type Literal = { id: number; text: string; bytes: Buffer; stretch: number; rounds: number; falseLeadsLeft: number };

/** The sample lies at `offset` in the literal. */
type Entry = { sample: number; literal: Literal; offset: number };

/** Whether the literal lies round the sample at `at`. A quote in the text may be escaped any number of times. */
function liesAt({ literal: { bytes }, offset }: Entry, text: DataView, at: number, from: number, to: number): boolean {
  for (let own = offset, next = at, length = bytes.length; own < length; own++, next++) {
    const code = bytes[own];
    if (code === QUOTE) while (next < to && text.getUint8(next) === BACKSLASH) next++;
    if (next >= to || folded(text.getUint8(next)) !== folded(code)) return false;
  }
  for (let own = offset - 1, next = at - 1; own >= 0; own--, next--) {
    if (bytes[own + 1] === QUOTE) while (next >= from && text.getUint8(next) === BACKSLASH) next--;
    if (next < from || folded(text.getUint8(next)) !== folded(bytes[own])) return false;
  }
  return true;
}

/** Where the last stretch before `end` begins that has no quote that could be escaped. -1 if there is none. */
function stretchBefore(text: string, length: number, end: number): number {
  let at = end - 1;
  while (at >= 0 && text.slice(at + 1, at + length).includes('"')) at--;
  return at;
}

/** Failing one with no quote, it is the last. */
function firstStretch(text: string, length: number): number {
  const at = stretchBefore(text, length, text.length - length + 1);
  return at < 0 ? text.length - length : at;
}

function nextLead(slots: Uint16Array, stride: number, text: DataView, from: number, to: number): number {
  for (let at = from | 0, last = (to - SAMPLE) | 0; at <= last; at = (at + stride) | 0)
    if (slots[slotOf(sampleAt(text, at))] !== 0) return at;
  return -1;
}

export class LiteralIndex {
  readonly #stride: number;
  /** For each slot, its place in `#buckets`, or 0 if it is empty. */
  readonly #slots = new Uint16Array(2 ** TABLE_BITS);
  readonly #buckets: Entry[][] = [[]];
  readonly #freeBuckets: number[] = [];

  constructor(literals: readonly { text: string; id: number }[]) {
    const shortest = literals.reduce((a, b) => (b.text.length < a.text.length ? b : a)).text;
    if (shortest.length < SHORTEST_LITERAL) throw new Error(`the literal "${shortest}" is too short to index`);
    this.#stride = shortest.length - SAMPLE + 1;
    for (const { text, id } of literals) {
      const [bytes, stretch] = [Buffer.from(text, "latin1"), firstStretch(text, shortest.length)];
      this.#enter({ id, text, bytes, stretch, rounds: 0, falseLeadsLeft: FALSE_LEADS_ALLOWED });
    }
  }

  /** The ids of the literals that these bytes have, each once, lowest first. Nothing if there are none. */
  idsIn(text: DataView, from: number, to: number): number[] | undefined {
    const first = nextLead(this.#slots, this.#stride, text, from, to);
    return first < 0 ? undefined : this.#idsFrom(first, text, from, to);
  }

  #idsFrom(first: number, text: DataView, from: number, to: number): number[] | undefined {
    let found: number[] | undefined;
    let misleading: Literal | undefined;
    for (let at = first; at >= 0; at = nextLead(this.#slots, this.#stride, text, at + this.#stride, to)) {
      const sample = sampleAt(text, at);
      for (const entry of this.#buckets[this.#slots[slotOf(sample)]]) {
        if (entry.sample === sample && liesAt(entry, text, at, from, to)) found = withId(found ?? [], entry.literal.id);
        else if (--entry.literal.falseLeadsLeft < 0) misleading = entry.literal;
      }
    }
    if (misleading) this.#move(misleading);
    return found;
  }

  #entriesOf(literal: Literal): Entry[] {
    const first = literal.stretch;
    const bytes = viewOf(literal.bytes);
    const entries: Entry[] = [];
    for (let offset = first; offset < first + this.#stride; offset++)
      entries.push({ sample: sampleAt(bytes, offset), literal, offset });
    return entries;
  }

  #enter(literal: Literal): void {
    for (const entry of this.#entriesOf(literal)) {
      const slot = slotOf(entry.sample);
      this.#slots[slot] ||= this.#freeBuckets.pop() ?? this.#buckets.push([]) - 1;
      this.#buckets[this.#slots[slot]].push(entry);
    }
  }

  /** Each round of its stretches earns it more patience, so that one with no quiet stretch is seldom moved. */
  #move(literal: Literal): void {
    for (const slot of new Set(this.#entriesOf(literal).map(({ sample }) => slotOf(sample)))) {
      const place = this.#slots[slot];
      this.#buckets[place] = this.#buckets[place].filter((entry) => entry.literal !== literal);
      if (this.#buckets[place].length) continue;
      this.#freeBuckets.push(place);
      this.#slots[slot] = 0;
    }
    const length = this.#stride + SAMPLE - 1;
    literal.stretch = stretchBefore(literal.text, length, literal.stretch);
    if (literal.stretch < 0) {
      literal.stretch = firstStretch(literal.text, length);
      literal.rounds++;
    }
    literal.falseLeadsLeft = FALSE_LEADS_ALLOWED * 4 ** Math.min(literal.rounds, 8);
    this.#enter(literal);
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
