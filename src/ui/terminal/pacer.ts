/** Just under ten frames and 60 kB a second, which a slow link can carry with room left for keys. */
const SHORTEST_FRAME_MS = 105;
const BYTES_PER_MS = 50;
const LOADING_REST_FACTOR = 30;
const LONGEST_REST_MS = 500;

/** Decides when to draw: at once for a key, and no faster than a slow link allows for what the log does. */
export class Pacer {
  #timer: NodeJS.Timeout | undefined;
  #immediate: NodeJS.Immediate | undefined;
  #timerIsFor = 0;
  #restUntil = 0;
  #loadingRestUntil = 0;
  readonly #draw: () => number;

  /** `draw` returns the number of bytes that it sent. */
  constructor(draw: () => number) {
    this.#draw = draw;
  }

  /** Keys that arrived together share one frame. */
  now(): void {
    this.#immediate ??= setImmediate(() => this.frame());
  }

  /** While a log loads, frames are rarer still, as each is time taken from reading it. */
  soon(isLoading: boolean): void {
    const readyAt = Math.max(this.#restUntil, isLoading ? this.#loadingRestUntil : 0);
    if (this.#timer && this.#timerIsFor <= readyAt) return;
    clearTimeout(this.#timer);
    this.#timerIsFor = readyAt;
    this.#timer = setTimeout(() => this.frame(), Math.max(0, readyAt - performance.now()));
  }

  frame(): void {
    clearTimeout(this.#timer);
    clearImmediate(this.#immediate);
    this.#timer = this.#immediate = undefined;
    const began = performance.now();
    const bytes = this.#draw();
    const ended = performance.now();
    this.#restUntil = ended + Math.max(SHORTEST_FRAME_MS, bytes / BYTES_PER_MS);
    this.#loadingRestUntil = ended + Math.min(LONGEST_REST_MS, (ended - began) * LOADING_REST_FACTOR);
  }
}
