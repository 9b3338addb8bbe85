// Decodes a range of a log apart from the rest, so that any thread can. `stateAfter` says whether the result stands.
import { NEWLINE } from "../util/latin1.ts";
import type { Block } from "./block.ts";
import { BlockWriter } from "./block-writer.ts";
import { Channel } from "./channel.ts";
import { formatAt } from "./header.ts";
import { LONG_LINE_BYTES } from "./limits.ts";
import { LineReader, SLICE_BYTES } from "./line-reader.ts";
import { findNotice } from "./notices.ts";
import { EventQueue } from "./queue.ts";
import { clean } from "./repair/clean.ts";
import { outlastsPatience, type RangeState } from "./state.ts";
import { findLayer } from "./wrappers/find.ts";

/** The lines of the blocks count from the range's first. */
export type DecodedRange = { blocks: Block[]; losses: string[]; state: RangeState };

const MAX_WRAPPERS = 4;
/** Text that goes this far without a header is cut at any line. */
export const CUT_SEARCH_BYTES = 32 * 1024;

function beginsRecord(line: string): boolean {
  let text: string | undefined = line;
  for (let depth = 0; text !== undefined && depth <= MAX_WRAPPERS; depth++) {
    if (formatAt(text, 0)) return true;
    text = findLayer(text, true)?.text;
  }
  return false;
}

/** Where to end a range: before the last whole line that begins a record, as the next then rarely depends on this one. */
export function lastCutIn(bytes: Buffer): number {
  const lastLineEnd = bytes.lastIndexOf(NEWLINE) + 1;
  for (let end = lastLineEnd; end > Math.max(1, lastLineEnd - CUT_SEARCH_BYTES); ) {
    const start = bytes.lastIndexOf(NEWLINE, end - 2) + 1;
    if (start > 0 && beginsRecord(clean(bytes.toString("latin1", start, end)).slice(0, -1))) return start;
    end = start;
  }
  return lastLineEnd;
}

/** Takes whole lines. Gives nothing if some need the whole decoder, or if the last events may be unfinished. */
export function decodeRange(bytes: Buffer, isTimed: boolean): DecodedRange | undefined {
  const writer = new BlockWriter(isTimed);
  writer.expect(bytes.length);
  const queue = new EventQueue(writer);
  const losses = new Set<string>();
  let needsDecoder = false;
  const giveUp = (): void => {
    needsDecoder = true;
  };
  const root = new Channel({ queue, note: giveUp, instance: giveUp, loss: (text) => losses.add(text) });
  root.titleLines = 0;
  const accept = (text: string, line: number): void => {
    if (findNotice(text)) giveUp();
    else root.accept(text, line, undefined);
  };
  const lines = new LineReader(1, accept, queue, writer);
  for (let at = 0, end = 0; at < bytes.length; at = end) {
    end = bytes.lastIndexOf(NEWLINE, at + SLICE_BYTES) + 1;
    if (end <= at) end = bytes.lastIndexOf(NEWLINE, at + LONG_LINE_BYTES) + 1;
    if (end <= at || needsDecoder) return undefined;
    lines.read(clean(bytes.toString("latin1", at, end)));
  }
  const saved = root.save();
  if (needsDecoder || !saved || !queue.looksWhole) return undefined;
  queue.releaseAll();
  const state = { lineCount: lines.line - 1, outlastsPatience: outlastsPatience(queue.clock), root: saved };
  return { blocks: writer.take(), losses: [...losses], state };
}
