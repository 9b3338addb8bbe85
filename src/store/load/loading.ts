import type { Input } from "../input.ts";
import type { Indexed, IndexOptions, Needs } from "../jobs/index-job.ts";
import type { Pool } from "../jobs/pool.ts";
import type { Segment } from "../segment.ts";
import type { SegmentTable } from "../segment-table.ts";
import type { Spool } from "../spool.ts";

export type LoadOptions = {
  /** Worked out while loading, which saves reading the text again. Anything else can be asked for later. */
  needs?: Needs;
  /** Times cannot be asked for later. Only a job that never looks at them should leave them out. */
  untimed?: (sourceCount: number, isInPlace?: boolean) => boolean;
  year?: number;
  tz?: string;
  follow?: boolean;
  /** Each segment is read once and then dropped, so none may be replaced. */
  readOnce?: boolean;
};

/** The store, as far as its loader uses it. */
export type LoadTarget = SegmentTable & {
  readonly options: LoadOptions;
  readonly pool: Pool;
  readonly losses: string[];
  readonly pauseAtBytes: number;
  loaded: boolean;
  ended: boolean;
  error?: Error;
  ensure(segment: Segment, needs: Needs): Promise<Segment>;
  note(text: string): void;
  loss(text: string): void;
};

export type NewSegment = Pick<Segment, "text" | "starts" | "origins" | "lines" | "lineBase">;

/** What the code that reads one input needs of the store. */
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
