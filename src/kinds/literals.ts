// Finds which of hundreds of literals a text has, in one pass over it and in any letter case.

/** A hash covers this many characters, as each moves it five of its 32 bits. */
export const SHORTEST_LITERAL = 7;
const TABLE_BITS = 16;
const [QUOTE, BACKSLASH] = ['"'.charCodeAt(0), "\\".charCodeAt(0)];

const folded = (code: number): number => code | 0x20;
const rolled = (hash: number, code: number): number => ((hash << 5) + folded(code)) | 0;
const slotOf = (hash: number): number => Math.imul(hash, 0x9e3779b1) >>> (32 - TABLE_BITS);

/** A quote in the text may be escaped any number of times. */
function endsAt(text: string, last: number, literal: string): boolean {
  for (let own = literal.length - 1, at = last; own >= 0; own--, at--) {
    const code = literal.charCodeAt(own);
    if (at < 0 || folded(text.charCodeAt(at)) !== folded(code)) return false;
    if (code === QUOTE) while (at > 0 && text.charCodeAt(at - 1) === BACKSLASH) at--;
  }
  return true;
}

export class LiteralIndex {
  /** For each slot, its place in `#buckets`. */
  readonly #slots = new Uint16Array(2 ** TABLE_BITS);
  readonly #buckets: { literal: string; id: number }[][] = [[]];

  add(literal: string, id: number): void {
    if (literal.length < SHORTEST_LITERAL) throw new Error(`the literal "${literal}" is too short to index`);
    let hash = 0;
    for (let at = 0; at < literal.length; at++) hash = rolled(hash, literal.charCodeAt(at));
    this.#slots[slotOf(hash)] ||= this.#buckets.push([]) - 1;
    this.#buckets[this.#slots[slotOf(hash)]].push({ literal, id });
  }

  /** The ids of the literals that the text has, each once, lowest first. Nothing if there are none. */
  idsIn(text: string): number[] | undefined {
    const slots = this.#slots;
    let found: number[] | undefined;
    for (let at = 0, hash = 0; at < text.length; at++) {
      hash = rolled(hash, text.charCodeAt(at));
      const bucket = slots[slotOf(hash)];
      if (!bucket) continue;
      for (const { literal, id } of this.#buckets[bucket])
        if (endsAt(text, at, literal)) found = withId(found ?? [], id);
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
