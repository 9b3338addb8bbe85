/** Seeded draws, so that one seed always gives the same log. */
export class Random {
  #state: number;

  constructor(seed: number) {
    // Scrambled, because neighbouring seeds would otherwise start with like draws; xorshift never leaves zero.
    this.#state = Math.imul(seed + 1, 0x9e3779b1) || 1;
  }

  /** A number from 0 up to, but not including, 1. */
  next(): number {
    this.#state ^= this.#state << 13;
    this.#state ^= this.#state >>> 17;
    this.#state ^= this.#state << 5;
    return (this.#state >>> 0) / 2 ** 32;
  }

  between(low: number, high: number): number {
    return low + Math.floor(this.next() * (high - low + 1));
  }

  pick<T>(items: readonly T[]): T {
    return items[Math.floor(this.next() * items.length)];
  }

  /** Prefers early items, as a few namespaces and clients make most of a real cluster's traffic. */
  favour<T>(items: readonly T[]): T {
    return items[Math.floor(this.next() ** 3 * items.length)];
  }

  text(alphabet: string, length: number): string {
    let text = "";
    while (text.length < length) text += alphabet[Math.floor(this.next() * alphabet.length)];
    return text;
  }

  uuid(): string {
    const hex = (length: number): string => this.text("0123456789abcdef", length);
    return `${hex(8)}-${hex(4)}-4${hex(3)}-a${hex(3)}-${hex(12)}`;
  }
}
