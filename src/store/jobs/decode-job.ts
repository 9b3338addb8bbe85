// Decodes and indexes a range of an input that is not plain, or that comes as a stream.
import type { Block } from "../../decode/block.ts";
import { formatAt } from "../../decode/header.ts";
import { joinBlocks } from "../../decode/join-blocks.ts";
import { decodeRange } from "../../decode/range.ts";
import { outlastsPatience, type RangeState } from "../../decode/state.ts";
import { NEWLINE } from "../../util/latin1.ts";
import { inMemory, type Text, withText } from "../text.ts";
import { type Indexed, type IndexOptions, index, type Located } from "./index-job.ts";
import type { JobType } from "./job.ts";
import { plainPages, readPages } from "./pages.ts";

/** `programs` has that of each origin so far. */
type DecodeInput = IndexOptions & { text: Text; programs: Map<string, string | null> };

/** Plain text stays where it is, and its lines are counted when they are first needed. */
export type IndexedRange = {
  events: Located & Partial<Pick<Block, "lines">>;
  /** What was assumed for each of the events' origins. */
  programs: (string | null)[];
  indexed: Indexed;
  losses: string[];
  state: RangeState;
};

/** The text comes back, as the input's own decoder may yet need it. */
export type DecodeOutput = { text: Text; range: IndexedRange | undefined };

const GZIP_START = Buffer.of(0x1f, 0x8b);

/** As `cat api.log api.log.2.gz` gives. UTF-8 never has these bytes together. */
export const mayHoldGzip = (bytes: Buffer): boolean => bytes.includes(GZIP_START);

function indexPlain(job: DecodeInput, bytes: Buffer): IndexedRange | undefined {
  const plain = formatAt(bytes.toString("latin1", 0, bytes.indexOf(NEWLINE)), 0) && plainPages(bytes);
  if (!plain) return undefined;
  const { pages, starts, lineCount } = plain;
  // In plain text, the decoder's state is all in the last event.
  const last = decodeRange(bytes.subarray(starts.at(-1)), false);
  if (!last) return undefined;
  const programs = [job.programs.get("") ?? null];
  const indexed = index({ ...job, programs }, {}, pages);
  const state = { ...last.state, lineCount, outlastsPatience: outlastsPatience(lineCount) };
  return { events: { text: job.text, starts }, programs, indexed, losses: [], state };
}

function indexDecoded(job: DecodeInput, bytes: Buffer): IndexedRange | undefined {
  const decoded = decodeRange(bytes, Boolean(job.timed));
  if (!decoded?.blocks.length) return undefined;
  const { blocks, losses, state } = decoded;
  const { bytes: unwrapped, ...block } = joinBlocks(blocks);
  const events = { ...block, text: inMemory(unwrapped) };
  const programs = (events.origins?.names ?? [""]).map((origin) => job.programs.get(origin) ?? null);
  const indexed = index({ ...job, programs }, events, readPages(unwrapped, events.starts));
  return { events, programs, indexed, losses, state };
}

function indexRange(job: DecodeInput, bytes: Buffer): IndexedRange | undefined {
  if (bytes.at(-1) !== NEWLINE || ("fd" in job.text && mayHoldGzip(bytes))) return undefined;
  return indexPlain(job, bytes) ?? indexDecoded(job, bytes);
}

const bytesOf = (...texts: (Text | undefined)[]): Uint8Array[] =>
  texts.flatMap((text) => (text && "bytes" in text ? [text.bytes] : []));

export const DECODE_JOB: JobType<DecodeInput, DecodeOutput> = {
  name: "decode",
  run: (job) => ({ text: job.text, range: withText(job.text, (bytes) => indexRange(job, bytes)) }),
  handsOver: { input: ({ text }) => bytesOf(text), output: ({ text, range }) => bytesOf(text, range?.events.text) },
};
