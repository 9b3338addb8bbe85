/** A number for each of a million fingerprints. A Map would box every one, and hold the screen up for most of a second. */
export class Fingerprints {
  readonly #keys: Float64Array;
  readonly #values: Uint32Array;

  constructor(most: number) {
    const slots = 2 ** Math.ceil(Math.log2(1.5 * most + 1));
    this.#keys = new Float64Array(slots).fill(-1);
    this.#values = new Uint32Array(slots);
  }

  set(key: number, value: number): void {
    const slot = this.#slotOf(key);
    this.#keys[slot] = key;
    this.#values[slot] = value;
  }

  get(key: number): number | undefined {
    const slot = this.#slotOf(key);
    return this.#keys[slot] === key ? this.#values[slot] : undefined;
  }

  /** Where the key is, or else the free slot in which it belongs. */
  #slotOf(key: number): number {
    const keys = this.#keys;
    let slot = (key / 2 ** 21) & (keys.length - 1);
    while (keys[slot] !== key && keys[slot] !== -1) slot = (slot + 1) & (keys.length - 1);
    return slot;
  }
}
