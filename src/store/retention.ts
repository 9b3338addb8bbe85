// Which segments to let go, so that a live log stays within `--keep`.
import type { Input } from "./input.ts";
import type { Segment } from "./segment.ts";

/** Very short lines cost more in columns than in text. */
const LEAST_BYTES_PER_EVENT = 48;

export const weightOf = ({ text, count }: Segment): number => Math.max(text.length, count * LEAST_BYTES_PER_EVENT);

/** The input whose oldest segment should go next, if any should. */
export function inputToTrim(inputs: readonly Input[], heldBytes: number, keepBytes: number): Input | undefined {
  if (heldBytes <= keepBytes) return undefined;
  // The newest segment of an input that goes on may be about to be replaced.
  const candidates = inputs.filter(({ segments, state }) => segments.length > Number(state !== "ended"));
  if (!candidates.length) return undefined;
  const oldest = candidates.reduce((a, b) => (a.segments[0].id < b.segments[0].id ? a : b));
  // One segment can be most of a small allowance.
  return heldBytes - weightOf(oldest.segments[0]) < keepBytes / 2 ? undefined : oldest;
}
