// A report, as a page that can go straight into an incident ticket, and as JSON.
import type { Diagnosis, Finding } from "../analysis/findings/finding.ts";
import { slowestRequests } from "../analysis/findings/slowest.ts";
import type { FindingSeverity } from "../kinds/kind.ts";
import type { Instance } from "../kube/programs.ts";
import { agentName } from "../kube/urls.ts";
import type { LogEvent } from "../parse/event.ts";
import type { Selection } from "../query/selection.ts";
import type { Store } from "../store/store.ts";
import { groupBy } from "../util/collections.ts";
import { shellWord } from "../util/shell.ts";
import { formatDuration, plural } from "../util/units.ts";
import { evidenceOf, findingJson, timeJson } from "./findings-json.ts";
import type { PageItem } from "./page.ts";
import { summaryOf } from "./report-summary.ts";
import { clockText, rangeText, whenText } from "./report-times.ts";

/** An entry of the diagnosis's timeline, or a mark. */
export type TimelineRow = Instance & { time: number; type: string; text: string; finding: string | null };

export type Report = {
  selection: Selection;
  diagnosis: Diagnosis;
  timeline: TimelineRow[];
  /** What could not be read. */
  losses: string[];
};

const ROOTS_IN_FULL = 25;
const EFFECTS_SHOWN = 12;
const TIMELINE_ROWS = 40;
const INPUTS_NAMED = 3;
const MARKS: Record<FindingSeverity, string> = { critical: "■", warning: "▲", notice: "○" };

type EffectsOf = Map<string | null, Finding[]>;

const beganAt = ({ episodes }: Finding, store: Store): string => clockText(episodes[0].start, store);

function branches({ id }: Finding, effectsOf: EffectsOf, store: Store, above: boolean[] = []): PageItem[] {
  const effects = effectsOf.get(id) ?? [];
  const hidden = effects.length - EFFECTS_SHOWN;
  const shown = effects.slice(0, EFFECTS_SHOWN).flatMap((effect, at) => {
    const isLast = [...above, at === effects.length - 1];
    return [
      { branch: effect.title, isLast, aside: beganAt(effect, store) },
      ...branches(effect, effectsOf, store, isLast),
    ];
  });
  return hidden > 0
    ? [...shown, { branch: `${plural(hidden, "more effect")}, which -o json lists`, isLast: [...above, true] }]
    : shown;
}

function rootItems(root: Finding, effectsOf: EffectsOf, store: Store): PageItem[] {
  const evidence = evidenceOf(root);
  return [
    { entry: root.title, label: root.severity, mark: MARKS[root.severity], aside: beganAt(root, store) },
    ...branches(root, effectsOf, store),
    ...[whenText(root, store), ...root.details, `Next: ${root.advice}`].map((note) => ({ note })),
    ...(evidence ? [{ label: "First seen", code: evidence }] : []),
    { label: "Evidence", code: `-q ${shellWord(root.query)}` },
  ];
}

function findingItems(findings: Finding[], store: Store): PageItem[] {
  const effectsOf = groupBy(findings, ({ causedBy }) => causedBy);
  const roots = effectsOf.get(null) ?? [];
  const hidden = roots.length - ROOTS_IN_FULL;
  const more = hidden > 0 ? [{ paragraph: `And ${plural(hidden, "lesser finding")}, which -o json lists.` }] : [];
  return [...roots.slice(0, ROOTS_IN_FULL).flatMap((root) => rootItems(root, effectsOf, store)), ...more];
}

/** Where there are too many rows, those of findings and marks are kept before starts and exits. */
function timelineItems(timeline: TimelineRow[], store: Store): PageItem[] {
  const isKey = ({ type, finding }: TimelineRow): boolean => type === "mark" || finding !== null;
  const firstKey = timeline.find(isKey)?.time;
  if (firstKey === undefined) return [];
  const marks = timeline.filter(({ type }) => type === "mark");
  const others = [
    ...timeline.filter(({ finding }) => finding),
    ...timeline.filter((row) => !isKey(row) && row.time >= firstKey),
  ];
  const kept = new Set([...marks, ...others.slice(0, TIMELINE_ROWS)]);
  const rows = timeline
    .filter((row) => kept.has(row))
    .map(({ time, type, text }) => [clockText(time, store), type === "mark" ? `Marked: ${text}` : text]);
  const hidden = others.length - TIMELINE_ROWS;
  return rows.length < 2 && !marks.length
    ? []
    : [
        { table: [["Time", "What happened"], ...rows] },
        ...(hidden > 0 ? [{ note: `And ${hidden} more, which -o json lists.` }] : []),
      ];
}

function requestRow({ time, component, namespace, request }: LogEvent): string[] {
  const { durationMs = 0, verb = "", resource, name, url = "", userAgent = "", client = "", user } = request ?? {};
  const object = resource ? `${resource} ${[namespace, name].filter(Boolean).join("/")}` : url;
  const isExplained = component !== "http" && component !== "audit";
  return [
    formatDuration(durationMs),
    time?.slice(11, 23) ?? "",
    `${verb} ${object}`,
    user ?? (agentName(userAgent) || client),
    isExplained ? (component ?? "") : "",
  ];
}

const slowestItems = ({ slowest, tracedOnly }: Diagnosis): PageItem[] =>
  slowest.length
    ? [
        { table: [["Took", "Ended", "Request", "Client", "Waited for"], ...slowestRequests(slowest).map(requestRow)] },
        ...(tracedOnly ? [{ note: "Only requests slow enough to be traced are in this log." }] : []),
      ]
    : [];

function titleOf({ selection: { store, count, query }, diagnosis: { server, instances } }: Report): string {
  const range = store.timeRange();
  const hosts = new Set(instances.flatMap(({ host }) => host ?? []));
  const names = [...new Set(store.inputs.map(({ name }) => name))];
  return [
    names.length > INPUTS_NAMED ? plural(names.length, "input") : names.join(", "),
    server,
    instances.length > 1 && `${plural(instances.length, "instance")}${hosts.size > 1 ? ` on ${hosts.size} hosts` : ""}`,
    range && rangeText(range, store),
    `${plural(count, "event")}${query.terms.length ? ` matching ${query.text}` : ""}`,
  ]
    .filter(Boolean)
    .join(" · ");
}

export function reportPage(report: Report): PageItem[] {
  const { selection, diagnosis, timeline, losses } = report;
  const sections: Record<string, PageItem[]> = {
    "What could not be read": losses.map((note) => ({ note })),
    Findings: findingItems(diagnosis.findings, selection.store),
    Timeline: timelineItems(timeline, selection.store),
    "Slowest requests": slowestItems(diagnosis),
    "What this log cannot show": diagnosis.blindSpots.map((note) => ({ note })),
  };
  return [
    { title: titleOf(report) },
    { paragraph: summaryOf(selection, diagnosis, losses) },
    ...Object.entries(sections).flatMap(([heading, items]) => (items.length ? [{ heading }, ...items] : [])),
  ];
}

export function reportJson({ selection, diagnosis, timeline, losses }: Report): object {
  const { store } = selection;
  const range = store.timeRange();
  return {
    server: diagnosis.server,
    inputs: [...new Set(store.inputs.map(({ name }) => name))],
    instances: diagnosis.instances.map(({ program, host, version }) => ({ program, host, version })),
    start: range ? store.formatTime(range.start) : null,
    end: range ? store.formatTime(range.end) : null,
    events: selection.count,
    summary: summaryOf(selection, diagnosis, losses),
    findings: diagnosis.findings.map((finding) => findingJson(finding, store)),
    timeline: timeline.map(({ time, program, host, type, text, finding }) => ({
      time: timeJson(time, store),
      program,
      host,
      type,
      text,
      finding,
    })),
    slowestRequests: slowestRequests(diagnosis.slowest).map(({ time, component, namespace, request }) => ({
      time,
      component,
      namespace,
      ...request,
    })),
    tracedOnly: diagnosis.tracedOnly,
    blindSpots: diagnosis.blindSpots,
    unread: losses,
  };
}
