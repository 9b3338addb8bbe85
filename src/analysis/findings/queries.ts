// The queries that select a finding's evidence, and an instance's lines.
import type { ControlPlane } from "../../kinds/control-plane.ts";
import { type Episode, type Lifecycle, touches } from "../../kinds/episode.ts";
import type { Evidence } from "../../kinds/evidence.ts";
import { KINDS } from "../../kinds/table.ts";
import { quoted } from "../../query/edit.ts";
import type { Store } from "../../store/store.ts";
import { entryOf, groupBy } from "../../util/collections.ts";
import type { TimeRange } from "../../util/time.ts";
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

/** The episodes that have one value in the `symptom` field, whichever findings they went to. */
type LikeEpisodes = {
  /** From the end of each instance's first to the start of its last. */
  byWriter: Map<Lifecycle, { firstEnd: number; lastStart: number }>;
  byWords: Map<RegExp | undefined, ((range: TimeRange) => boolean)[]>;
};

function namesakesOf(series: readonly (readonly Episode[])[]): LikeEpisodes {
  const { wordsOf } = KINDS.find(({ name }) => name === series[0][0].symptom.kind) ?? {};
  const byWriter: LikeEpisodes["byWriter"] = new Map();
  for (const episodes of series) {
    const [{ instance, end }, { start }] = [episodes[0], episodes[episodes.length - 1]];
    const known = entryOf(byWriter, instance, () => ({ firstEnd: end, lastStart: start }));
    known.firstEnd = Math.min(known.firstEnd, end);
    known.lastStart = Math.max(known.lastStart, start);
  }
  const alike = groupBy(series, ([{ symptom }]) => wordsOf?.(symptom));
  return { byWriter, byWords: new Map(Array.from(alike, ([words, own]) => [words, own.map((each) => touches(each))])) };
}

/** Thousands of findings may ask about one kind. */
const NAMESAKES = new WeakMap<object, Map<string, LikeEpisodes>>();

function namesakesIn(plane: ControlPlane, name: string): LikeEpisodes | undefined {
  const ofKind = plane.seriesOf(kindIn(name));
  const byName = (): Map<string, LikeEpisodes> =>
    new Map(
      Array.from(
        groupBy(ofKind, ([{ symptom }]) => symptom.name),
        ([each, own]) => [each, namesakesOf(own)],
      ),
    );
  return entryOf(NAMESAKES, ofKind, byName).get(name);
}

function hasOtherWriter({ byWriter }: LikeEpisodes, writers: readonly Lifecycle[]): boolean {
  return byWriter.size > writers.filter((writer) => byWriter.has(writer)).length;
}

const hasOtherTime = ({ byWriter }: LikeEpisodes, { instances, start, end }: Evidence): boolean =>
  instances.some((writer) => {
    const { firstEnd = start, lastStart = end } = byWriter.get(writer) ?? {};
    return firstEnd < start || lastStart > end;
  });

/** Terms that leave out the lines of other findings with the same symptom at the same time. */
function exclusions({ kind, evidence }: FindingTree, namesakes: readonly LikeEpisodes[]): string[] {
  const own = new Set(evidence.symptoms.map((symptom) => kind.wordsOf?.(symptom)));
  const meanwhile = namesakes.flatMap(({ byWords }) =>
    [...byWords].flatMap(([words, overlaps]) =>
      words && !own.has(words) && overlaps.some((test) => test(evidence)) ? words : [],
    ),
  );
  return [...new Set(meanwhile)]
    .filter((words) => !words.test(evidence.message))
    .map(({ source, ignoreCase }) => `-re:"${ignoreCase ? "(?i)" : ""}${source.replaceAll('"', "\\x22")}"`);
}

export function evidenceQuery(tree: FindingTree, plane: ControlPlane, store: Store): string {
  const { kind, evidence, verdict, isPartial } = tree;
  const { symptoms, instances, start, end } = evidence;
  const isRestart = kind.name === "restart";
  const names = [...new Set(symptoms.map(({ name }) => name))];
  const namesakes = names.flatMap((name) => namesakesIn(plane, name) ?? []);
  // systemd's lines about a restart are not the instance's own.
  const isSelfLogged = !isRestart || instances.every(({ runs }) => runs.every(({ exit }) => !exit));
  const hasOtherWriters =
    kind.name === "other-workload" || (isSelfLogged && namesakes.some((each) => hasOtherWriter(each, instances)));
  const writers = hasOtherWriters ? instanceQuery(instances, plane) : "";
  const hasOtherTimes =
    isPartial ||
    (!isRestart && ((hasOtherWriters && !writers) || namesakes.some((each) => hasOtherTime(each, evidence))));
  const bound = (name: string, time: number): string => `${name}:${store.formatTime(time, 3)}`;
  return [
    anyOf("symptom", isRestart ? ["start", "stop", "exit"] : names.length > MOST_LISTED ? names.map(kindIn) : names),
    verdict.narrowTo && anyOf(verdict.narrowTo.field, verdict.narrowTo.values),
    writers,
    hasOtherTimes && end > 0 && `${bound("since", start)} ${bound("until", end + 1)}`,
    ...exclusions(tree, namesakes),
  ]
    .filter(Boolean)
    .join(" ");
}
