/** A value that changes over time, and tells its subscribers. */
export class Observable {
  readonly #listeners = new Set<() => void>();

  subscribe(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  until(condition: () => unknown): Promise<void> {
    if (condition()) return Promise.resolve();
    return new Promise((resolve) => {
      const stop = this.subscribe(() => {
        if (!condition()) return;
        stop();
        resolve();
      });
    });
  }

  changed(): void {
    for (const listener of this.#listeners) listener();
  }
}
