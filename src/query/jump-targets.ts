// The events that keys jump to.
import { TRACED_MS } from "../kube/steps.ts";
import { coded, durationAt } from "../store/read-column.ts";
import type { Segment } from "../store/segment.ts";

export type JumpTarget = "error" | "warning" | "slow";

/** Nothing if the segment has none. */
export function jumpTargetTest(segment: Segment, target: JumpTarget): ((index: number) => boolean) | undefined {
  if (target === "slow") {
    const { ids, values } = coded(segment, "kind");
    const mayBeSlow = values.map((kind) => kind !== null && !kind.includes("stream"));
    return mayBeSlow.includes(true)
      ? (index) => mayBeSlow[ids[index]] && durationAt(segment, index) >= TRACED_MS
      : undefined;
  }
  const { ids, values } = coded(segment, "severity");
  const wanted = values.map((severity) => severity === target || (target === "error" && severity === "fatal"));
  return wanted.includes(true) ? (index) => wanted[ids[index]] : undefined;
}
