// The events that keys jump to.
import { TRACED_MS } from "../kube/steps.ts";
import { coded, durationAt, traitsOf } from "../store/read-column.ts";
import type { Segment } from "../store/segment.ts";
import { TRAITS } from "../store/traits.ts";

export type JumpTarget = "error" | "warning" | "slow";

/** Nothing if the segment has none. */
export function jumpTargetTest(segment: Segment, target: JumpTarget): ((index: number) => boolean) | undefined {
  if (target === "slow") {
    const traits = traitsOf(segment);
    return (index) => !(traits[index] & TRAITS.stream) && durationAt(segment, index) >= TRACED_MS;
  }
  const { ids, values } = coded(segment, "severity");
  const wanted = values.map((severity) => severity === target || (target === "error" && severity === "fatal"));
  return wanted.includes(true) ? (index) => wanted[ids[index]] : undefined;
}
