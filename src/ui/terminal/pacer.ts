/** Just under ten frames and 60 kB a second, which a slow link can carry with room left for keys. */
const SHORTEST_FRAME_MS = 105;
const BYTES_PER_MS = 50;

/** Decides when to draw: at once for a key, and no faster than a slow link allows for what the log does. */
export class Pacer {
  #timer: NodeJS.Timeout | undefined;
  #immediate: NodeJS.Immediate | undefined;
  #restUntil = 0;
  readonly #draw: () => number;

  /** `draw` returns the number of bytes that it sent. */
  constructor(draw: () => number) {
    this.#draw = draw;
  }

  /** Keys that arrived together share one frame. */
  now(): void {
    this.#immediate ??= setImmediate(() => this.#frame());
  }

  soon(): void {
    this.#timer ??= setTimeout(() => this.#frame(), Math.max(0, this.#restUntil - performance.now()));
  }

  #frame(): void {
    clearTimeout(this.#timer);
    clearImmediate(this.#immediate);
    this.#timer = this.#immediate = undefined;
    const bytes = this.#draw();
    if (bytes > 0) this.#restUntil = performance.now() + Math.max(SHORTEST_FRAME_MS, bytes / BYTES_PER_MS);
  }
}
