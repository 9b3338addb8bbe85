/** Uses the results of work that runs in parallel, in the order in which it was added. */
export class Turns {
  readonly #waiting: Promise<void>[] = [];

  get isIdle(): boolean {
    return this.#waiting.length === 0;
  }

  add<Result>(work: Result | Promise<Result>, use: (result: Result) => void): void {
    const used = Promise.all([work, this.#waiting.at(-1)]).then(([result]) => {
      use(result);
      this.#waiting.shift();
    });
    // A failure stays in the list, and is reported by whoever next waits.
    used.catch(() => {});
    this.#waiting.push(used);
  }

  /** Waits until no more than this many are still to be used. */
  async downTo(count: number): Promise<void> {
    await this.#waiting.at(-count - 1);
  }
}
