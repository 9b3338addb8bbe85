// What each kind of input hands to `openSources`.

import type { Naming } from "./names.ts";
import type { Arrival, Source, SourceOptions } from "./source.ts";

export type Context = SourceOptions & {
  /** Aborts when the sources are closed. */
  signal: AbortSignal;
  notes: string[];
  losses: string[];
};

/** A source that has yet to be named. */
export type SourceDraft = Omit<Source, "name" | "location" | "read"> & {
  naming: Naming;
  /** Set when it holds nothing and never will: its path. */
  empty?: string;
  /** `interject` says something ahead of the next arrival, for use while that is awaited. */
  read(reading: { signal: AbortSignal; interject(arrival: Arrival): void; from?: number }): AsyncIterable<Arrival>;
};

export type OpenedInput = {
  drafts: SourceDraft[];
  /** Looks for logs that have appeared since it was last asked. */
  discover?(): Promise<SourceDraft[]>;
  /** How long to leave before the next look. It is read again each time. */
  discoverMs?: number;
};

const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 10_000;

export const retryDelay = (failures: number): number => Math.min(LONGEST_RETRY_MS, FIRST_RETRY_MS * 2 ** failures);

/** When not following, a connection is given up after this many failures in a row. */
export const MOST_RETRIES = 5;

/** Whether so long passes with nothing from `next`. */
export function staysSilent(next: Promise<unknown>, ms: number): Promise<boolean> {
  let timer: NodeJS.Timeout | undefined;
  const silence = new Promise<boolean>((resolve) => {
    // Timers run before input is polled, so after a busy spell the input is given its turn first.
    timer = setTimeout(() => setImmediate(resolve, true), ms);
  });
  return Promise.race([silence, next.then(() => false)]).finally(() => clearTimeout(timer));
}
