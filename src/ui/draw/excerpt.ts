// Cutting a long row so that what matters stays in sight: a search hit, or the reason for a failure.
import { columnsOf } from "../../output/cells.ts";
import type { LogEvent } from "../../parse/event.ts";
import type { Highlight } from "../../query/highlights.ts";
import { clip, gap, type Line, slice, span, textOf, widthOf } from "../text/line.ts";
import { SEVERITY_STYLES } from "./summary.ts";

/** The start of a row keeps this share of it. */
const HEAD_SHARE = 0.35;
/** So many columns are shown before a hit. */
const LEAD_IN = 10;
const LONGEST_REASON = 80;

/** Go wraps errors from the outside in, so the reason is what follows the last colon. */
export function reasonOf({ severity, message, fields }: LogEvent): Line {
  const error = fields.err ?? fields.error;
  if (severity === "info" && error === undefined) return [];
  const text = (typeof error === "string" ? error : message).trimEnd();
  const at = text.lastIndexOf(": ");
  if (at < 0 && typeof error !== "string") return [];
  const reason = text
    .slice(at < 0 ? 0 : at + 2)
    .replace(/^code = \w+ desc = |(?:"\. Reconnecting)?[\\"\].]{0,5}$/g, "");
  const isPhrase = reason.length <= LONGEST_REASON && /^[a-z][^\n{}]*$/i.test(reason);
  return isPhrase ? [span(reason, SEVERITY_STYLES[severity])] : [];
}

/** `hits` are in the line's text. */
export function excerpt(line: Line, width: number, hits: readonly Highlight[], reason: Line): Line {
  const text = textOf(line);
  const head = Math.floor(width * HEAD_SHARE);
  const [start, end] = (hits[0] ?? [0, 0]).map((at) => columnsOf(text.slice(0, at)));
  if (end >= width && start > head) {
    const from = Math.min(Math.max(head, start - LEAD_IN), widthOf(line) - (width - head));
    return clip([...clip(line, head), ...slice(line, from)], width);
  }
  const clipped = clip(line, width);
  if (widthOf(reason) === 0 || textOf(clipped).includes(textOf(reason))) return clipped;
  const room = width - widthOf(reason) - 1;
  return room >= head && end < room ? [...clip(line, room), gap(1), ...reason] : clipped;
}
