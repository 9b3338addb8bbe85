// What the decoder knows between two lines, as plain data. A range that was decoded with no knowledge of the text
// before it is right only if that knowledge would have changed nothing, which is judged here.
import { MAX_SOURCES, PATIENCE_LINES } from "./limits.ts";
import { isLaterWrite } from "./wrappers/times.ts";

export type AssemblerState = {
  /** The text of the record that a line without a header would continue. */
  record: string | undefined;
  size: number;
  time: string | undefined;
  hasLeadIn: boolean;
  /** Its last event has not left the queue. */
  isOpen: boolean;
};

/**
 * How a channel's lines began. `record` makes the channel forget what came before. `wrapped` and `text` hold only while
 * every line is alike: wrapped, or with neither wrapper nor header. `other` may depend on anything.
 */
export type Opening =
  { kind: "record" | "other" } | { kind: "wrapped"; wrapper: number } | { kind: "text"; time: string | undefined };

export type ChannelState = {
  origin: string;
  opening: Opening | undefined;
  /** As `idOfWrapper` gives it. */
  wrapper: number | undefined;
  indent: number;
  lastSource: string;
  titleLines: number;
  assembler: AssemblerState;
  children: Map<string, ChannelState>;
};

export type DecoderState = {
  /** The number of the next line. */
  line: number;
  /** Wrapped lines are known to run oldest first, so none is held back to be sorted. */
  runsForwards: boolean;
  root: ChannelState;
};

export type RangeState = {
  lineCount: number;
  outlastsPatience: boolean;
  root: ChannelState;
};

/** Whether the queue stops waiting for a source that is silent for this many lines. */
export const outlastsPatience = (lines: number): boolean => lines > PATIENCE_LINES;

function opensAlike({ wrapper, assembler }: ChannelState, range: ChannelState): boolean {
  const { opening } = range;
  if (!opening) return true;
  if (opening.kind === "wrapped") return wrapper === opening.wrapper;
  if (wrapper !== undefined) return false;
  if (opening.kind !== "text") return opening.kind === "record" && !assembler.hasLeadIn;
  const isHeaderless = assembler.record === undefined && range.assembler.record === undefined;
  return isHeaderless && (!assembler.hasLeadIn || isLaterWrite(assembler.time, opening.time));
}

const hasOwnLines = (range: ChannelState | undefined): boolean =>
  range?.opening !== undefined && range.opening.kind !== "wrapped";

function isIndependent(before: ChannelState, range: ChannelState | undefined, isLong: boolean): boolean {
  if (range && !opensAlike(before, range)) return false;
  if (range && before.children.size + range.children.size > MAX_SOURCES) return false;
  // A later range might still add to this event.
  if (before.assembler.isOpen && !hasOwnLines(range) && !isLong) return false;
  for (const [source, child] of before.children) {
    if (!isIndependent(child, range?.children.get(source), isLong)) return false;
  }
  return true;
}

const allSent = (state: ChannelState): ChannelState => ({
  ...state,
  assembler: { ...state.assembler, isOpen: false },
  children: new Map(Array.from(state.children, ([source, child]) => [source, allSent(child)])),
});

function merged(before: ChannelState | undefined, range: ChannelState): ChannelState {
  if (!before) return range;
  if (!range.opening) return before;
  const children = new Map(before.children);
  for (const [source, child] of range.children) children.set(source, merged(children.get(source), child));
  const { assembler, titleLines } = hasOwnLines(range) ? range : before;
  return { ...range, assembler, titleLines: Math.min(titleLines, before.titleLines), children };
}

/** The state after a range. Nothing if a decoder in the state `before` might have given other events for it. */
export function stateAfter(before: DecoderState, range: RangeState): DecoderState | undefined {
  if (!before.runsForwards && (range.root.children.size > 0 || before.root.assembler.record === undefined))
    return undefined;
  if (!isIndependent(before.root, range.root, range.outlastsPatience)) return undefined;
  return { ...before, line: before.line + range.lineCount, root: merged(allSent(before.root), range.root) };
}
