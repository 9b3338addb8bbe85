// From when to ask for a container's log, so that --since spares the lines before it.

import type { Moment } from "../../util/moments.ts";
import { hasZone, MAX_ZONE, MINUTE, QUARTER } from "../../util/time.ts";
import type { Wanted } from "../engine/wanted.ts";

/** The kubelet goes by the runtime's stamp, and the filter by the event's own time, which is a little different. */
const MARGIN_MS = MINUTE;

/** The earliest that a moment can prove to be. The log's zone, and so the day of a bare clock, is not yet known. */
async function earliestOf(moment: Moment, newestTime: () => Promise<number>): Promise<number> {
  if ("time" in moment) return moment.time - (hasZone(moment.zone) ? 0 : MAX_ZONE * QUARTER);
  // It counts back from the end of all the inputs, which is no earlier than the end of this one.
  return "ago" in moment ? (await newestTime()) - moment.ago : Number.NaN;
}

/** `newestTime` gives the time of the log's last line, or NaN. */
export async function firstWantedTime(
  wanted: Wanted | undefined,
  newestTime: () => Promise<number>,
): Promise<number | undefined> {
  const bounds = (wanted?.bounds ?? []).filter(({ kind }) => kind === "since");
  const times = await Promise.all(bounds.map(({ moment }) => earliestOf(moment, newestTime)));
  const first = Math.max(...times.filter(Number.isFinite)) - MARGIN_MS;
  return first > 0 ? first : undefined;
}
