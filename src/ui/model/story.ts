// The Story view: what happened, in order, as a lane for each instance and as a list.

import type { DescribedInstance, Diagnosis, Finding, TimelineEntry } from "../../analysis/findings/finding.ts";
import { type Instance, isControlPlane } from "../../kube/programs.ts";
import { columnsOf } from "../../output/cells.ts";
import { isKept } from "../../store/order.ts";
import { groupBy } from "../../util/collections.ts";
import { SECOND, type TimeRange } from "../../util/time.ts";
import { instant } from "../draw/charts.ts";
import { eventCaption, eventDetail } from "../draw/event-detail.ts";
import { findingGlyph } from "../draw/finding.ts";
import type { StoryCursor, StoryLane } from "../draw/lanes.ts";
import { withShortUsers } from "../draw/request.ts";
import { MARK } from "../draw/summary.ts";
import { gap, joined, type Line, type Span, span } from "../text/line.ts";
import { BOLD, CYAN, DIM, GREEN, MAGENTA, PLAIN, RED } from "../text/style.ts";
import { diagnosisOf, findingRow, headlineOf } from "./findings.ts";
import { instanceLabel } from "./labels.ts";
import type { Results } from "./results.ts";
import type { Table, TableRow } from "./table.ts";

/** An entry of the diagnosis's timeline, or a mark. */
type StoryEntry = Omit<TimelineEntry, "type"> & { type: TimelineEntry["type"] | "mark" };

const GLYPHS: Record<Exclude<StoryEntry["type"], "finding">, Span> = {
  start: span("►", GREEN),
  exit: span("×", RED | BOLD),
  election: span("◎", CYAN | BOLD),
  change: span("▼", MAGENTA | BOLD),
  mark: MARK,
};

/** Trouble spreads from the top down. Other programs follow these. */
const LANE_ORDER = ["kernel", "etcd", "k3s", "kube-apiserver", "kube-controller-manager", "kube-scheduler"];
const WIDEST_LABEL = 24;
/** The picture takes in this much of the trouble's own length on either side of it. */
const PADDING_SHARE = 0.4;
const LEAST_PADDING_MS = 10_000;

const instanceKey = ({ program, host }: Instance): string => JSON.stringify([program, host]);

const isOf = (a: Instance, b: Instance): boolean => a.program === b.program && a.host === b.host;

function rankOf({ program }: Instance): number {
  const rank = LANE_ORDER.indexOf(program ?? "");
  return rank < 0 ? LANE_ORDER.length : rank;
}

function entriesOf(results: Results, { timeline, findings }: Diagnosis): StoryEntry[] {
  const marks = results.markList
    .filter(({ ref }) => results.matches.has(ref))
    .map(({ ref, time, note }): StoryEntry => {
      const { program, host, message } = results.read(ref).event;
      return { type: "mark", time, program, host, ref, finding: null, text: note || message.split("\n", 1)[0] };
    });
  // Within the second that the list shows, a cause comes before its effects, whichever was logged first.
  const roots = new Set(findings.filter(({ causedBy }) => causedBy === null).map(({ id }) => id));
  const secondOf = ({ time }: StoryEntry): number => Math.floor(time / SECOND);
  const isEffect = ({ type, finding }: StoryEntry): boolean => type === "finding" && !roots.has(finding ?? "");
  const byTime = [...timeline, ...marks].filter(({ time }) => Number.isFinite(time)).sort((a, b) => a.time - b.time);
  return [...groupBy(byTime, secondOf).values()].flatMap((alike) => {
    const root = alike.findLastIndex(({ finding }) => roots.has(finding ?? ""));
    const upToRoot = alike.slice(0, root + 1).sort((a, b) => Number(isEffect(a)) - Number(isEffect(b)));
    return [...upToRoot, ...alike.slice(root + 1)];
  });
}

/** From its first line to its last, but for the time from an exit to the next start. */
function runningRanges({ start, end }: TimeRange, entries: readonly StoryEntry[]): TimeRange[] {
  const ranges = [{ start, end }];
  for (const [at, entry] of entries.entries()) {
    if (entry.type !== "start" || entries[at - 1]?.type !== "exit") continue;
    ranges[ranges.length - 1].end = entries[at - 1].time;
    ranges.push({ start: entry.time, end });
  }
  return ranges;
}

/** Logs that tell neither their program nor their host apart share a lane. */
function laneOf(
  results: Results,
  alike: DescribedInstance[],
  told: readonly Finding[],
  entries: readonly StoryEntry[],
): StoryLane {
  const [instance] = alike;
  const own = entries.filter((entry) => isOf(entry, instance));
  const lifecycle = own.filter(({ type }) => type === "start" || type === "exit");
  return {
    label: instanceLabel(results, instance) || (alike.length === 1 && instance.logs[0]?.input) || "other logs",
    running: alike.flatMap(({ range }) => runningRanges(range, lifecycle)),
    silentFrom: lifecycle.at(-1)?.type === "exit" ? undefined : Math.max(...alike.map(({ range }) => range.end)),
    findings: told.filter(({ instances }) => instances.some((each) => isOf(each, instance))),
    moments: own.flatMap(({ type, time }) => (type === "finding" ? [] : [{ time, glyph: GLYPHS[type] }])),
  };
}

/** The time round the findings, and round the changes and marks that go with them. */
function focusOf(told: readonly Finding[], entries: readonly StoryEntry[]): TimeRange | undefined {
  if (told.length === 0) return undefined;
  const times = [
    ...told.flatMap(({ episodes }) => [episodes[0].start, episodes[episodes.length - 1].end]),
    ...entries.filter(({ type }) => type === "change" || type === "mark").map(({ time }) => time),
  ];
  const [start, end] = [Math.min(...times), Math.max(...times)];
  const padding = Math.max(LEAST_PADDING_MS, (end - start) * PADDING_SHARE);
  return { start: start - padding, end: end + padding };
}

function legendOf(told: readonly Finding[], entries: readonly StoryEntry[]): Line {
  const keys = [
    ...(told.length > 0 ? [["cause", span("█", RED)] as const] : []),
    ...(told.some(({ causedBy }) => causedBy) ? [["effect", span("▒", RED)] as const] : []),
    ...Object.entries(GLYPHS).filter(([type]) => entries.some((entry) => entry.type === type)),
  ];
  return joined(
    keys.map(([name, glyph]) => [glyph, span(` ${name}`, DIM)]),
    gap(2),
  );
}

function eventRow(results: Results, { ref, text, time }: StoryEntry): Omit<TableRow, "cells"> {
  const title = [span(text, BOLD)];
  if (!ref || !isKept(ref)) return { caption: [], detail: () => [title], episodes: [instant(time)] };
  const { event, text: logged } = results.read(ref);
  return { caption: eventCaption(event), detail: () => [title, ...eventDetail(event, logged)], event: ref };
}

function storyOf(results: Results): Table {
  const analysis = diagnosisOf(results);
  const { findings, instances } = analysis.value;
  const entries = entriesOf(results, analysis.value);
  const byId = new Map(findings.map((finding) => [finding.id, finding]));
  const findingOf = (entry: StoryEntry): Finding | undefined =>
    entry.type === "finding" ? byId.get(entry.finding ?? "") : undefined;
  const listed = new Set(entries.map(findingOf));
  const told = findings.filter((finding) => listed.has(finding));
  // A dump holds the logs of many workloads, which get a lane only if they have a part in the story.
  const involved = new Set([...entries, ...told.flatMap((finding) => finding.instances)].map(instanceKey));
  const ordered = instances
    .filter((each) => isControlPlane(each.program) || involved.has(instanceKey(each)))
    .sort((a, b) => rankOf(a) - rankOf(b) || instanceKey(a).localeCompare(instanceKey(b), "en", { numeric: true }));
  const lanes = new Map(
    Array.from(groupBy(ordered, instanceKey), ([key, alike]) => [key, laneOf(results, alike, told, entries)]),
  );
  const labelWidth = Math.min(
    WIDEST_LABEL,
    Math.max(0, ...Array.from(lanes.values(), ({ label }) => columnsOf(label))),
  );
  const cursorAt = (index: number): StoryCursor | undefined => {
    const entry = entries.at(index);
    return entry && { time: entry.time, lane: lanes.get(instanceKey(entry)), finding: findingOf(entry) };
  };
  const row = (index: number): TableRow => {
    const entry = entries[index];
    const finding = findingOf(entry);
    const glyph = entry.type === "finding" ? findingGlyph(finding?.severity ?? "notice") : GLYPHS[entry.type];
    const style =
      entry.type === "mark" || entry.type === "change" ? MAGENTA : finding ? (finding.causedBy ? PLAIN : BOLD) : DIM;
    return {
      ...(finding ? findingRow(results, findings, finding) : eventRow(results, entry)),
      json: () => ({
        time: results.store.formatTime(entry.time),
        program: entry.program,
        host: entry.host,
        text: entry.text,
      }),
      cells: [
        [span(results.times.moment(entry.time), DIM)],
        [span(cursorAt(index)?.lane?.label ?? "", GREEN)],
        [glyph, gap(1), span(withShortUsers(entry.text), style)],
      ],
    };
  };
  const root = headlineOf(analysis.value, false)?.root;
  return {
    analysis,
    heading: legendOf(told, entries),
    columns: [
      { title: "", width: results.times.width() },
      { title: "", width: labelWidth, from: lanes.size > 1 ? 100 : Number.POSITIVE_INFINITY },
      { title: "" },
    ],
    length: entries.length,
    command: ["report"],
    row,
    firstIndex: Math.max(
      0,
      entries.findIndex((entry) => entry.finding === root?.id),
    ),
    empty: "No findings, starts, exits or elections to tell of. m marks an event of your own.",
    picture: { lanes: [...lanes.values()], labelWidth, cursorAt, focus: focusOf(told, entries) },
  };
}

export const storyTable = (results: Results): Table => ({
  ...results.cached("story", () => storyOf(results)),
  analysis: diagnosisOf(results),
});
