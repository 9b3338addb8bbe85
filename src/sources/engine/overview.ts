// What an engine can say of a range that is too large to fetch, and how a part of it is asked for.
import type { TimeRange } from "../../util/time.ts";

export const SERVER_KINDS = ["cluster", "host", "pod"] as const;
export type ServerKind = (typeof SERVER_KINDS)[number];

/** Names as a summary gives them. */
export type ServerChoice = Partial<Record<ServerKind, string>>;

/** The engine counts lines, not events, and knows only some formats' severities. Label these as the engine's. */
export type LineCounts = { lines: number; warnings: number; errors: number };

export type SummaryRequest = {
  /** About how many the histogram should have. It may have one more. */
  buckets: number;
  /** By default, all of the overview's. */
  range?: TimeRange;
  server?: ServerChoice;
  signal?: AbortSignal;
};

export type EngineSummary = {
  range: TimeRange;
  total: LineCounts;
  bucketMs: number;
  /** Oldest first, with the empty ones too. */
  buckets: (LineCounts & { start: number })[];
  /** The busiest, largest first. A list is empty if the shipper does not give that kind of name. */
  servers: Record<ServerKind, (LineCounts & { name: string })[]>;
};

/** As much as fits in `bytes`, from one end of a range. */
export type PartRequest = { bytes: number; range?: TimeRange; from?: "start" | "end"; server?: ServerChoice };

/** Ranges are whole milliseconds, with both ends included. */
export type EngineOverview = {
  /** All that the command line asked for. */
  range: TimeRange;
  /** The part of it that this source reads. */
  fetched: TimeRange;
  summarise(request: SummaryRequest): Promise<EngineSummary>;
};
