// The columns of the list of events, before the message.

import type { LogEvent } from "../../parse/event.ts";
import { clamp } from "../../util/clamp.ts";
import { sum } from "../../util/collections.ts";
import { CYAN, GREEN, MAGENTA, type Style } from "../text/style.ts";
import { labelsOf, writerLabels } from "./labels.ts";
import { isAuditLog } from "./record-counts.ts";
import type { Results } from "./results.ts";

export type LabelColumn = {
  name: "writer" | "component" | "namespace";
  width: number;
  style: Style;
  /** `isMixed` if the row stands for events of several writers. */
  of(event: LogEvent, isMixed: boolean): string;
};

export type ListColumns = {
  hasMilliseconds: boolean;
  timeWidth: number;
  labels: LabelColumn[];
  messageWidth: number;
  /** Of the user, with whom an audit record's message begins. */
  userWidth: number;
};

/** The cursor's edge, the severity, the spaces round it, and the right margin. */
const FIXED_WIDTH = 5;
/** Times have milliseconds if that leaves this many columns. */
const ROOM_FOR_MILLISECONDS = 53;
const WRITER_SHARE = 0.23;
const NARROWEST_LABEL = 9;
const USER_SHARE = 0.25;
const [NARROWEST_USER, WIDEST_USER] = [12, 24];

/** Each takes up to a share of the list's width, while that leaves the message `leaves` columns. */
const FIELD_COLUMNS = [
  { field: "component", style: CYAN, share: 0.085, leaves: 46 },
  { field: "namespace", style: MAGENTA, share: 0.115, leaves: 66 },
] as const;
/** The message keeps this share of the list, and a column must be filled for this share of the events. */
const MESSAGE_SHARE = 0.55;
const FILLED_SHARE = 0.25;

/** Whether the field tells enough of the matches apart to be worth a column. */
function saysSomething({ matches }: Results, field: "component" | "namespace"): boolean {
  const counts = [...matches.counts(field)].filter(([, count]) => count > 0);
  const filled = sum(counts, ([value, count]) => (value === null ? 0 : count));
  return counts.length > 1 && filled >= sum(counts, ([, count]) => count) * FILLED_SHARE;
}

export function listColumnsOf(results: Results, width: number): ListColumns {
  const { times } = results;
  const labels: LabelColumn[] = [];
  const writers = writerLabels(results);
  if (writers) {
    const widest = Math.max(NARROWEST_LABEL, Math.round(width * WRITER_SHARE));
    labels.push({ name: "writer", style: GREEN, of: writers.of, width: Math.min(writers.widest, widest) });
  }
  const roomBeside = (timeWidth: number): number =>
    width - FIXED_WIDTH - timeWidth - sum(labels, (label) => label.width + 1);
  const hasMilliseconds = roomBeside(times.width(true)) >= ROOM_FOR_MILLISECONDS;
  const timeWidth = times.width(hasMilliseconds);
  for (const { field, style, share, leaves } of isAuditLog(results.records) ? [] : FIELD_COLUMNS) {
    const wanted = Math.min(labelsOf(results, field).widest, Math.max(NARROWEST_LABEL, Math.round(width * share)));
    if (roomBeside(timeWidth) - wanted - 1 < Math.max(leaves, width * MESSAGE_SHARE) || !saysSomething(results, field))
      continue;
    labels.push({ name: field, style, of: (event) => event[field] ?? "", width: wanted });
  }
  const messageWidth = Math.max(1, roomBeside(timeWidth));
  const userWidth = Math.min(
    clamp(Math.round(messageWidth * USER_SHARE), NARROWEST_USER, WIDEST_USER),
    (isAuditLog(results.records) && labelsOf(results, "user").widest) || WIDEST_USER,
  );
  return { hasMilliseconds, timeWidth, labels, messageWidth, userWidth };
}
