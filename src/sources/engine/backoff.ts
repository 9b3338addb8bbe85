// Asking an engine again when it is busy, or cannot be reached for a moment.
import { setTimeout as sleep } from "node:timers/promises";
import { UserError } from "../../util/errors.ts";
import { MOST_RETRIES, retryDelay } from "../opener.ts";

/** A failure that may pass, such as 429 or a broken connection. Its message is for the user, in case it does not. */
export class PassingFailure extends UserError {
  /** From `Retry-After`. */
  readonly waitMs: number;

  constructor(message: string, waitMs = 0) {
    super(message);
    this.waitMs = waitMs;
  }
}

export type Patience = {
  signal: AbortSignal;
  /** `Infinity` when following. */
  retries?: number;
  /** Is told of each failure before the wait. */
  waiting?(failure: PassingFailure): void;
};

/** Tries again after each `PassingFailure`, with longer and longer waits. Any other error is thrown at once. */
export async function withBackoff<Result>(attempt: () => Promise<Result>, patience: Patience): Promise<Result> {
  const { signal, retries = MOST_RETRIES, waiting } = patience;
  for (let failures = 0; ; failures++) {
    try {
      return await attempt();
    } catch (error) {
      if (!(error instanceof PassingFailure) || failures >= retries || signal.aborted) throw error;
      waiting?.(error);
      // Clients that were throttled together should not all come back together.
      const delay = retryDelay(failures) * (0.75 + Math.random() / 2);
      await sleep(Math.max(delay, error.waitMs), undefined, { signal });
    }
  }
}
