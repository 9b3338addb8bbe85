// The queries that select a finding's evidence, and an instance's lines.
import type { ControlPlane } from "../../kinds/control-plane.ts";
import type { Lifecycle } from "../../kinds/episode.ts";
import { quoted } from "../../query/edit.ts";
import type { Store } from "../../store/store.ts";
import type { FindingTree } from "./causes.ts";

/** A longer list is no help to read. */
const MOST_LISTED = 8;

function anyOf(field: string, values: Iterable<string>): string {
  const distinct = [...new Set(values)].filter(Boolean).sort();
  return distinct.length ? `${field}:${distinct.map(quoted).join(",")}` : "";
}

export function instanceQuery(instances: readonly Lifecycle[], plane: ControlPlane): string {
  const [{ program, host }] = instances;
  if (instances.length === plane.instances.length) return "";
  if (instances.length === 1 && program && host) return `${anyOf("program", [program])} ${anyOf("host", [host])}`;
  const logs = instances.flatMap((instance) => instance.logs);
  const hasOrigins = logs.every(({ origin }) => origin);
  return logs.length > MOST_LISTED
    ? ""
    : anyOf(
        hasOrigins ? "origin" : "input",
        logs.map((log) => (hasOrigins ? log.origin : log.input)),
      );
}

export function evidenceQuery(
  { kind, evidence, verdict, isPartial }: FindingTree,
  plane: ControlPlane,
  store: Store,
): string {
  const { parts, instances, start, end } = evidence;
  const names = new Set(parts.map(({ symptom }) => symptom.name));
  const symptoms =
    kind.name === "restart"
      ? ["start", "stop", "exit"]
      : names.size > MOST_LISTED
        ? [...names].map((name) => name.split("/")[0])
        : names;
  const own = new Set(parts.map(({ event }) => `${event.input} ${event.ordinal}`));
  const others = [...new Set([...names].map((name) => name.split("/")[0]))]
    .flatMap((name) => (name === "unexplained" || name === "routine" ? [] : plane.episodesOf(name)))
    .filter(({ symptom, event }) => names.has(symptom.name) && !own.has(`${event.input} ${event.ordinal}`));
  // systemd's lines about a restart are not the instance's own.
  const isOfOthers = kind.name !== "restart" || instances.every(({ runs }) => runs.every(({ exit }) => !exit));
  const hasOtherWriters =
    kind.name === "other-workload" || (isOfOthers && others.some(({ instance }) => !instances.includes(instance)));
  const hasOtherTimes =
    isPartial || (kind.name !== "restart" && others.some((other) => other.end < start || other.start > end));
  const bound = (name: string, time: number): string => `${name}:${store.formatTime(time, 3)}`;
  return [
    anyOf("symptom", symptoms),
    verdict.narrowTo && anyOf(verdict.narrowTo.field, verdict.narrowTo.values),
    hasOtherWriters && instanceQuery(instances, plane),
    hasOtherTimes && end > 0 && `${bound("since", start)} ${bound("until", end + 1)}`,
  ]
    .filter(Boolean)
    .join(" ");
}
