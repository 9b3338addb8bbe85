// A trace as a tree, with a bar for each item on the trace's own time axis.

import { MAX_TRACE_DEPTH } from "../../decode/limits.ts";
import type { Trace, TraceItem } from "../../parse/event.ts";
import { clamp } from "../../util/clamp.ts";
import type { TimeRange } from "../../util/time.ts";
import { shortDuration } from "../../util/units.ts";
import { alignRight, fitted, gap, type Line, span, widthOf } from "../text/line.ts";
import { AMBER, BOLD, CYAN, DIM, PLAIN, type Style } from "../text/style.ts";
import { track } from "./charts.ts";

export type WaterfallRow = {
  /** The lines that tie it to its parent. */
  branch: string;
  name: string;
  /** The webhook that it called. */
  subject?: string;
  kind: "whole" | "span" | "step" | "unaccounted";
  parent?: WaterfallRow;
  depth: number;
  isLeaf: boolean;
  estimated: boolean;
  durationMs: number;
  ranges: TimeRange[];
};

/** Less than this share of a trace, or than a few milliseconds, is rounding rather than unaccounted time. */
const LEAST_UNACCOUNTED_SHARE = 0.02;
const LEAST_UNACCOUNTED_MS = 3;
/** An outer step often covers an inner one. The inner is the better answer if it explains this much of it. */
const EXPLAINS = 0.9;
const WIDEST_BAR = 90;
const DURATION_WIDTH = 8;
const POINTER = " ← slowest";
/** Below this width there is no room for shares. */
const ROOM_FOR_SHARES = 80;

const rangeOf = ({ offsetMs, durationMs }: TraceItem): TimeRange => ({ start: offsetMs, end: offsetMs + durationMs });

function itemSteps(
  items: readonly TraceItem[],
  stem: string,
  parent: WaterfallRow | undefined,
  moreFollow: boolean,
): WaterfallRow[] {
  return items.flatMap((item, index) => {
    const isLast = index === items.length - 1 && !moreFollow;
    const children = item.children ?? [];
    const step: WaterfallRow = {
      branch: stem + (isLast ? "└ " : "├ "),
      name: item.name,
      subject: typeof item.fields.webhook === "string" ? item.fields.webhook : undefined,
      kind: item.kind,
      parent,
      depth: (parent?.depth ?? 0) + 1,
      isLeaf: children.length === 0,
      estimated: item.estimated === true,
      durationMs: item.durationMs,
      ranges: [rangeOf(item)],
    };
    return [step, ...itemSteps(children, stem + (isLast ? "  " : "│ "), step, false)];
  });
}

function gapsBetween(ranges: readonly TimeRange[], total: number): TimeRange[] {
  const gaps: TimeRange[] = [];
  let reached = 0;
  for (const { start, end } of [...ranges.toSorted((a, b) => a.start - b.start), { start: total, end: total }]) {
    if (start - reached >= total * LEAST_UNACCOUNTED_SHARE) gaps.push({ start: reached, end: start });
    reached = Math.max(reached, end);
  }
  return gaps;
}

/** One for each row of the tree. */
export function stepsOf({ name, durationMs, unaccountedMs, children }: Trace): WaterfallRow[] {
  const hasGaps =
    children.length > 0 && unaccountedMs >= Math.max(LEAST_UNACCOUNTED_MS, durationMs * LEAST_UNACCOUNTED_SHARE);
  const items = itemSteps(children, "", undefined, hasGaps);
  const common = { depth: 0, estimated: false };
  const ranges = [{ start: 0, end: durationMs }];
  const whole: WaterfallRow = { ...common, branch: "", name, kind: "whole", isLeaf: false, durationMs, ranges };
  if (!hasGaps) return [whole, ...items];
  const covered = items.flatMap((item) => item.ranges);
  const unaccounted: WaterfallRow = {
    ...common,
    branch: "└ ",
    name: "not in any step",
    kind: "unaccounted",
    isLeaf: true,
    durationMs: unaccountedMs,
    ranges: gapsBetween(covered, durationMs),
  };
  return [whole, ...items, unaccounted];
}

export function slowestOf(steps: readonly WaterfallRow[]): WaterfallRow | undefined {
  const leaves = steps.filter((step) => step.isLeaf).sort((a, b) => b.durationMs - a.durationMs);
  // An update's webhooks run inside its storage span, though they are printed beside it.
  const innermost = ({ depth, kind, subject, parent }: WaterfallRow): number =>
    ((subject ?? parent?.subject) ? 2 * MAX_TRACE_DEPTH : 0) + 2 * depth + Number(kind === "span");
  return leaves
    .filter((step) => step.durationMs >= leaves[0].durationMs * EXPLAINS)
    .sort((a, b) => innermost(b) - innermost(a))[0];
}

export const lengthOf = (step: WaterfallRow): string => (step.estimated ? "~" : "") + shortDuration(step.durationMs);

export const shareOf = (step: WaterfallRow, trace: Trace): string =>
  `${Math.min(100, Math.round((100 * step.durationMs) / (trace.durationMs || 1)))}%`;

export function lookOf(step: WaterfallRow, isSlowest: boolean): { text: Style; bar: Style; glyph: string } {
  const isGap = step.kind === "unaccounted";
  const glyph = isGap ? "░" : step.estimated ? "▒" : "▆";
  if (isSlowest) return { text: BOLD, bar: AMBER, glyph };
  return { text: isGap ? DIM : PLAIN, bar: isGap || step.kind === "whole" ? DIM : CYAN, glyph };
}

/** Where both do not fit, a webhook's name says more than the step's. */
export function labelOf(step: WaterfallRow, isSlowest: boolean, width = Number.POSITIVE_INFINITY): Line {
  const [branch, name] = [span(step.branch, DIM), span(step.name, lookOf(step, isSlowest).text)];
  if (!step.subject) return [branch, name];
  const whole = [branch, name, gap(1), span(step.subject, CYAN)];
  return widthOf(whole) <= width ? whole : [branch, span(step.subject, CYAN)];
}

export function waterfall(trace: Trace, width: number): Line[] {
  const steps = stepsOf(trace);
  const slowest = slowestOf(steps);
  const shareWidth = width >= ROOM_FOR_SHARES ? " 100%".length : 0;
  const room = width - DURATION_WIDTH - shareWidth - POINTER.length - 1;
  // A floor on the labels' width keeps the bars of neighbouring traces in line.
  const widest = steps.reduce((most, step) => Math.max(most, widthOf(labelOf(step, false))), 34);
  const labelWidth = Math.min(widest, Math.floor(room * 0.75));
  const barWidth = clamp(room - labelWidth, 0, WIDEST_BAR);
  return steps.map((step) => {
    const look = lookOf(step, step === slowest);
    return [
      ...fitted(labelOf(step, step === slowest, labelWidth), labelWidth),
      gap(1),
      ...track(step.ranges, { start: 0, end: trace.durationMs }, barWidth, span(look.glyph, look.bar)),
      ...alignRight([span(lengthOf(step), look.text)], DURATION_WIDTH),
      ...alignRight([span(step.kind === "whole" ? "" : shareOf(step, trace), DIM)], shareWidth),
      span(step === slowest ? POINTER : "", AMBER),
    ];
  });
}
