// The queries that select a finding's evidence, and an instance's lines.
import type { ControlPlane } from "../../kinds/control-plane.ts";
import { type Episode, type Lifecycle, partsOf } from "../../kinds/episode.ts";
import { quoted } from "../../query/edit.ts";
import type { Store } from "../../store/store.ts";
import { entryOf, groupBy } from "../../util/collections.ts";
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

const kindIn = (name: string): string => name.split("/")[0];
const placeOf = ({ event }: Episode): string => `${event.input} ${event.ordinal}`;

const BY_NAME = new WeakMap<readonly Episode[], Map<string, Episode[]>>();

/** The episodes that have this value in the `symptom` field. Thousands of findings may ask about one kind. */
function episodesNamed(name: string, plane: ControlPlane): Episode[] {
  const ofKind = plane.episodesOf(kindIn(name));
  return entryOf(BY_NAME, ofKind, () => groupBy(ofKind, ({ symptom }) => symptom.name)).get(name) ?? [];
}

/** Terms that leave out the lines of other findings with the same symptom at the same time. */
function exclusions({ kind, evidence }: FindingTree, others: readonly Episode[]): string[] {
  const wordsIn = (episodes: readonly Episode[]): Set<RegExp> =>
    new Set(episodes.flatMap(({ symptom }) => kind.wordsOf?.(symptom) ?? []));
  const own = wordsIn(evidence.parts);
  const meanwhile = others.filter(({ start, end }) => end >= evidence.start && start <= evidence.end);
  return [...wordsIn(meanwhile)]
    .filter((words) => !own.has(words) && !words.test(evidence.message))
    .map(({ source, ignoreCase }) => `-re:"${ignoreCase ? "(?i)" : ""}${source.replaceAll('"', "\\x22")}"`);
}

export function evidenceQuery(tree: FindingTree, plane: ControlPlane, store: Store): string {
  const { kind, evidence, verdict, isPartial } = tree;
  const { parts, instances, start, end } = evidence;
  const isRestart = kind.name === "restart";
  const names = [...new Set(parts.map(({ symptom }) => symptom.name))];
  const own = new Set(parts.map(placeOf));
  const others = names
    .flatMap((name) => episodesNamed(name, plane))
    .filter((episode) => !partsOf([episode]).some((part) => own.has(placeOf(part))));
  // systemd's lines about a restart are not the instance's own.
  const isSelfLogged = !isRestart || instances.every(({ runs }) => runs.every(({ exit }) => !exit));
  const writers = new Set(instances);
  const hasOtherWriters =
    kind.name === "other-workload" || (isSelfLogged && others.some(({ instance }) => !writers.has(instance)));
  const isAtOtherTime = (other: Episode): boolean =>
    (other.end < start || other.start > end) &&
    (!hasOtherWriters || instances.length > 1 || writers.has(other.instance));
  const hasOtherTimes = isPartial || (!isRestart && others.some(isAtOtherTime));
  const bound = (name: string, time: number): string => `${name}:${store.formatTime(time, 3)}`;
  return [
    anyOf("symptom", isRestart ? ["start", "stop", "exit"] : names.length > MOST_LISTED ? names.map(kindIn) : names),
    verdict.narrowTo && anyOf(verdict.narrowTo.field, verdict.narrowTo.values),
    hasOtherWriters && instanceQuery(instances, plane),
    hasOtherTimes && end > 0 && `${bound("since", start)} ${bound("until", end + 1)}`,
    ...exclusions(tree, others),
  ]
    .filter(Boolean)
    .join(" ");
}
