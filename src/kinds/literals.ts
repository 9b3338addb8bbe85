// Finds which of hundreds of literals a text may have, in one pass over it and in any letter case.

/** A hash covers this many characters, as each moves it five of its 32 bits. */
export const SHORTEST_LITERAL = 7;
const TABLE_BITS = 16;

const rolled = (hash: number, code: number): number => ((hash << 5) + (code | 0x20)) | 0;
const slotOf = (hash: number): number => Math.imul(hash, 0x9e3779b1) >>> (32 - TABLE_BITS);

export class LiteralIndex<Item> {
  /** For each slot, its place in `#buckets`. */
  readonly #slots = new Uint16Array(2 ** TABLE_BITS);
  readonly #buckets: Item[][] = [[]];

  add(literal: string, item: Item): void {
    if (literal.length < SHORTEST_LITERAL) throw new Error(`the literal "${literal}" is too short to index`);
    let hash = 0;
    for (let at = 0; at < literal.length; at++) hash = rolled(hash, literal.charCodeAt(at));
    this.#slots[slotOf(hash)] ||= this.#buckets.push([]) - 1;
    this.#buckets[this.#slots[slotOf(hash)]].push(item);
  }

  /** The items of every literal that the text has, and of some that only end alike. Nothing if there are none. */
  candidatesIn(text: string): Item[] | undefined {
    const slots = this.#slots;
    let found: Item[] | undefined;
    for (let at = 0, hash = 0; at < text.length; at++) {
      hash = rolled(hash, text.charCodeAt(at));
      const bucket = slots[slotOf(hash)];
      if (bucket) found = found ? found.concat(this.#buckets[bucket]) : this.#buckets[bucket];
    }
    return found;
  }
}
