// `kaplore report`: a page that can go straight into an incident ticket.

import { fewSlowest } from "../analysis/few-slowest.ts";
import type { Diagnosis, Finding } from "../analysis/findings/finding.ts";
import { agentName } from "../kube/urls.ts";
import type { PageItem } from "../output/page.ts";
import type { LogEvent } from "../parse/event.ts";
import type { Selection } from "../query/selection.ts";
import type { Store } from "../store/store.ts";
import { shellWord } from "../util/shell.ts";
import { formatDuration, plural } from "../util/units.ts";
import { evidenceOf, examine, findingJson, statusOf, writeResult } from "./examine.ts";
import type { Options } from "./options.ts";

const SLOWEST_SHOWN = 10;
const FINDINGS_IN_FULL = 25;
const EPISODES_LISTED = 4;
const INPUTS_NAMED = 3;

const toSeconds = (time: string): string => time.replace("T", " ").replace(/\.\d+/, "");

function spanText(store: Store, start: number, end: number): string {
  const [from, to] = [start, end].map((time) => toSeconds(store.formatTime(time)));
  if (from === to) return from;
  return from.slice(0, 10) === to.slice(0, 10) ? `${from.slice(0, 19)} to ${to.slice(11)}` : `${from} to ${to}`;
}

function whenText({ episodes, ongoing }: Finding, store: Store): string {
  const { start } = episodes[0];
  const { end } = episodes[episodes.length - 1];
  if (!end) return "The log has no times.";
  const clock = (time: number): string => store.formatTime(time).slice(11, 19);
  const largest = episodes.reduce((a, b) => (b.count > a.count ? b : a));
  const which =
    episodes.length > EPISODES_LISTED
      ? `; the largest, of ${largest.count}, at ${clock(largest.start)}`
      : ` (at ${episodes.map((episode) => clock(episode.start)).join(", ")})`;
  const several = episodes.length > 1 ? `, in ${plural(episodes.length, "episode")}${which}` : "";
  return `When: ${spanText(store, start, end)}${several}${ongoing ? "; still going on when the log ends" : ""}.`;
}

function findingItems(finding: Finding, store: Store): PageItem[] {
  const evidence = evidenceOf(finding);
  return [
    { entry: finding.title, label: finding.severity },
    ...[whenText(finding, store), ...finding.details, `Next: ${finding.advice}`].map((note) => ({ note })),
    ...(evidence ? [{ label: "First seen", code: evidence }] : []),
    { label: "Evidence", code: `-q ${shellWord(finding.query)}` },
  ];
}

function requestRow({ time, component, namespace, request }: LogEvent): string[] {
  const { durationMs = 0, verb = "", resource, name, url = "", userAgent = "", client = "" } = request ?? {};
  const object = resource ? `${resource} ${[namespace, name].filter(Boolean).join("/")}` : url;
  const isExplained = component !== "http" && component !== "audit";
  return [
    formatDuration(durationMs),
    time?.slice(11, 23) ?? "",
    `${verb} ${object}`,
    agentName(userAgent) || client,
    isExplained ? (component ?? "") : "",
  ];
}

function whyNoFindings(matches: number, hasTimes: boolean): string {
  if (!matches) return "No event matches the query.";
  return hasTimes
    ? "Nothing went wrong that this log shows."
    : "No line has a time that kaplore knows. Is this a Kubernetes log?";
}

function page(
  { store, count, query }: Selection,
  { server, findings, blindSpots }: Diagnosis,
  slowest: LogEvent[],
  tracedOnly: boolean,
): PageItem[] {
  const span = store.timeRange();
  const names =
    store.inputs.length > INPUTS_NAMED
      ? plural(store.inputs.length, "input")
      : store.inputs.map(({ name }) => name).join(", ");
  const events = `${plural(count, "event")}${query.terms.length ? ` matching ${query.text}` : ""}`;
  const hidden = findings.length - FINDINGS_IN_FULL;
  const items: PageItem[] = [
    { title: [names, server, span && spanText(store, span.start, span.end), events].filter(Boolean).join(" · ") },
    { heading: "Findings" },
    ...findings.slice(0, FINDINGS_IN_FULL).flatMap((finding) => findingItems(finding, store)),
  ];
  if (!findings.length) items.push({ note: whyNoFindings(count, Boolean(span)) });
  if (hidden > 0) items.push({ label: "more", entry: `${plural(hidden, "lesser finding")}, which -o json lists` });
  if (slowest.length) {
    items.push(
      { heading: "Slowest requests" },
      { table: [["Took", "Ended", "Request", "Client", "Waited for"], ...slowest.map(requestRow)] },
    );
    if (tracedOnly) items.push({ note: "Only requests slow enough to be traced are in this log." });
  }
  if (blindSpots.length) items.push({ heading: "What this log cannot show" }, ...blindSpots.map((note) => ({ note })));
  return items;
}

/** Gives the exit status. */
export async function report(inputs: string[], options: Options): Promise<number> {
  const { selection, diagnosis } = await examine(inputs, options, []);
  const { store } = selection;
  const { slowest, tracedOnly } = await fewSlowest(selection, SLOWEST_SHOWN);
  const span = store.timeRange();
  const json = (): object => ({
    server: diagnosis.server,
    inputs: store.inputs.map(({ name }) => name),
    start: span ? store.formatTime(span.start) : null,
    end: span ? store.formatTime(span.end) : null,
    events: selection.count,
    findings: diagnosis.findings.map((finding) => findingJson(finding, store)),
    slowestRequests: slowest.map(({ time, component, namespace, request }) => ({
      time,
      component,
      namespace,
      ...request,
    })),
    tracedOnly,
    blindSpots: diagnosis.blindSpots,
  });
  await writeResult(options, json, () => page(selection, diagnosis, slowest, tracedOnly));
  return statusOf(diagnosis.findings, options, [store]);
}
