import type { Input } from "../input.ts";
import type { Indexed, IndexOptions } from "../jobs/index-job.ts";
import type { Pool } from "../jobs/pool.ts";
import type { Segment } from "../segment.ts";
import type { Spool } from "../spool.ts";

export type NewSegment = Pick<Segment, "text" | "leadIn" | "starts" | "origins" | "lines" | "lineBase">;

/** What the store lends to the code that reads one input. */
export type Loading = {
  input: Input;
  pool: Pool;
  spool: Spool;
  signal: AbortSignal;
  follow: boolean;
  /** Whether the newest segment may be replaced by a longer one. What has been printed cannot be. */
  mayGrow: boolean;
  indexOptions: IndexOptions;
  add(segment: NewSegment, indexed: Indexed, replacesLast?: boolean): void;
  /** Resolves once the store's reader is ready for more. */
  room(): Promise<void>;
  note(text: string): void;
  /** As `note`, for text that could not be read. */
  loss(text: string): void;
  changed(): void;
};
