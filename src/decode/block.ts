/** Normalised text: whole events, free of wrappers, each one contiguous range of UTF-8. */
export type Block = {
  bytes: Buffer;
  /** Where each event starts. The first is 0, and each runs to the next, with its final newline. */
  starts: Uint32Array;
  /** The line of the input on which each event began, from 1. */
  lines: Uint32Array;
  /** What a wrapper said of each event's time, as in `Stamp`. NaN where it said nothing. */
  stamps?: { times: Float64Array; zones: Int8Array };
  /** The pod, or host and unit, of each event. The empty name stands for none. */
  origins?: { ids: Uint32Array; names: string[] };
  /** A dated wall-clock time near these events, from a wrapper's notice such as `-- Logs begin at`. */
  dateHint?: number;
  /** The first event is the late remainder of the last event of the block before. */
  continues?: boolean;
};
