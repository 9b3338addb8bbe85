// How the reading of the log is going.

import type { Input } from "../../store/input.ts";
import type { Store } from "../../store/store.ts";
import { plural } from "../../util/units.ts";
import { type Line, span } from "../text/line.ts";
import { AMBER, BOLD, DIM, RED } from "../text/style.ts";
import type { Results } from "./results.ts";

export const isGrowing = (store: Store): boolean =>
  store.inputs.some(({ state }) => state === "live" || state === "reconnecting");

/** What a verdict is about, if that is less than the whole log. */
export function partRead({ store: { error, losses }, engine }: Results): string | undefined {
  if (error || losses.length > 0) return "what could be read";
  return engine?.isPartial ? "the part fetched" : undefined;
}

function troubleOf({ name, state, detail = "" }: Input): string {
  const parts = [detail.includes(name) ? "" : name, state === "reconnecting" ? state : "", detail];
  return parts.filter(Boolean).join(": ");
}

/** Everything that the user should know about the inputs, the most pressing first. */
export function notesOf(store: Store): string[] {
  const troubled = store.inputs.filter(({ state, detail }) => state === "reconnecting" || detail);
  return [
    ...(store.error ? [store.error.message] : []),
    ...troubled.map(troubleOf),
    ...(store.droppedCount > 0
      ? [`Let go of the oldest ${plural(store.droppedCount, "event")} to stay within --keep.`]
      : []),
    ...store.notes.toReversed(),
  ];
}

/** The row under the headline, with the first note. Nothing if there are no notes. */
export function bannerOf(store: Store): Line | undefined {
  const [first, ...others] = notesOf(store);
  if (first === undefined) return undefined;
  const style = store.error ? RED : AMBER;
  return [
    span("! ", style | BOLD),
    span(others.length > 0 ? `(${others.length} more under ?) ` : "", DIM),
    span(first, style),
  ];
}
