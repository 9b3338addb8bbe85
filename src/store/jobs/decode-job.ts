// Decodes and indexes a range of an input that came as a stream.
import type { Block } from "../../decode/block.ts";
import { formatAt } from "../../decode/header.ts";
import { joinBlocks } from "../../decode/join-blocks.ts";
import { PATIENCE_LINES } from "../../decode/limits.ts";
import { decodeRange } from "../../decode/range.ts";
import type { RangeState } from "../../decode/state.ts";
import { readText } from "../text.ts";
import { type Indexed, type IndexOptions, index } from "./index-job.ts";
import type { JobType } from "./job.ts";
import { plainPages, readPages } from "./pages.ts";

/** `bytes` are whole lines. `programs` has that of each origin so far. */
type DecodeInput = IndexOptions & { bytes: Uint8Array; programs: Map<string, string | null> };

/** Plain text is not copied, and its lines are counted when they are first needed. */
export type RangeEvents = Omit<Block, "bytes" | "lines"> & { bytes: Uint8Array; lines?: Block["lines"] };

/** `programs` are those that were assumed for the origins of the events. */
export type IndexedRange = {
  events: RangeEvents;
  programs: (string | null)[];
  indexed: Indexed;
  losses: string[];
  state: RangeState;
};

/** The bytes come back, as the decoder may yet need them. */
export type DecodeOutput = { bytes: Uint8Array; range: IndexedRange | undefined };

function indexPlain(job: DecodeInput, bytes: Buffer): IndexedRange | undefined {
  const firstLine = bytes.toString("latin1", 0, bytes.indexOf("\n"));
  const plain = formatAt(firstLine, 0) && plainPages(bytes);
  if (!plain) return undefined;
  const { pages, starts, lineCount } = plain;
  // In plain text, the decoder's state is all in the last event.
  const last = decodeRange(bytes.subarray(starts.at(-1)), false);
  if (!last) return undefined;
  const programs = [job.programs.get("") ?? null];
  const state = { ...last.state, lineCount, outlastsPatience: starts.length > PATIENCE_LINES };
  return { events: { bytes, starts }, programs, indexed: index({ ...job, programs }, {}, pages), losses: [], state };
}

function indexDecoded(job: DecodeInput, bytes: Buffer): IndexedRange | undefined {
  const decoded = decodeRange(bytes, Boolean(job.timed));
  if (!decoded?.blocks.length) return undefined;
  const { blocks, losses, state } = decoded;
  const events = joinBlocks(blocks);
  const programs = (events.origins?.names ?? [""]).map((origin) => job.programs.get(origin) ?? null);
  const pages = readPages({ bytes: events.bytes, length: events.bytes.length }, events.starts);
  return { events, programs, indexed: index({ ...job, programs }, events, pages), losses, state };
}

export const DECODE_JOB: JobType<DecodeInput, DecodeOutput> = {
  name: "decode",
  run(job): DecodeOutput {
    const bytes = readText({ bytes: job.bytes, length: job.bytes.length });
    return { bytes, range: indexPlain(job, bytes) ?? indexDecoded(job, bytes) };
  },
  handsOver: { input: ({ bytes }) => [bytes], output: ({ bytes, range }) => [bytes, range?.events.bytes ?? bytes] },
};
