// The pods and hosts that wrote in a range, and which of them a query has no use for.
import { originOf } from "../../decode/origin.ts";
import { hintsInOrigin } from "../../kube/log-names.ts";
import { isCombined, programNamed } from "../../kube/programs.ts";
import { wildcardTest } from "../../util/matching.ts";
import type { TimeRange } from "../../util/time.ts";
import type { Wanted } from "../engine/wanted.ts";
import { every, hasAny, isOneOf, none, type SearchClause } from "./clauses.ts";
import type { AggregationBucket, Aggregations } from "./client.ts";
import type { Namesakes } from "./lines.ts";
import type { Mapping } from "./mapping.ts";
import type { NameRole } from "./roles.ts";
import { type IndexScope, queryIn } from "./scope.ts";

const MOST_NAMES = 1000;
const MOST_PER_POD = 12;

export type Writers = Namesakes & {
  /** How many lines they wrote. */
  count: number;
  hosts: string[];
  /** Each pod's containers. */
  containers: Map<string, string[]>;
};

/** Indices of different shippers keep a name in different fields, so there is an aggregation for each. */
export const countsBy = ({ names }: Mapping, role: NameRole, size: number, aggs?: object): object =>
  Object.fromEntries(names[role].countable.map((field, at) => [`${role}${at}`, { terms: { field, size }, aggs }]));

export const bucketsOf = (aggregations: Aggregations, role: NameRole): AggregationBucket[] =>
  Object.entries(aggregations).flatMap(([name, { buckets }]) => (name.startsWith(role) ? buckets : []));

const namesOf = (aggregations: Aggregations, role: NameRole): string[] => [
  ...new Set(bucketsOf(aggregations, role).map(({ key }) => String(key))),
];

export async function writersIn(scope: IndexScope, range: TimeRange): Promise<Writers> {
  const { client, mapping } = scope;
  const ofPod = { ...countsBy(mapping, "namespace", 2), ...countsBy(mapping, "container", MOST_PER_POD) };
  const aggs = {
    ...countsBy(mapping, "cluster", 2),
    ...countsBy(mapping, "host", MOST_NAMES),
    ...countsBy(mapping, "pod", MOST_NAMES, ofPod),
  };
  const answer = await client.search({ query: queryIn(scope, range), size: 0, track_total_hits: true, aggs });
  const pods = bucketsOf(answer.aggregations, "pod");
  return {
    count: answer.total,
    hasClusters: namesOf(answer.aggregations, "cluster").length > 1,
    pods: new Set(pods.filter((pod) => namesOf(pod, "namespace").length > 1).map(({ key }) => String(key))),
    hosts: namesOf(answer.aggregations, "host"),
    containers: new Map(pods.map((pod) => [String(pod.key), namesOf(pod, "container")])),
  };
}

/** A name tells only of the programs that have pods of their own: a sidecar's program is its container's name. */
const hasOwnPods = (program: string): boolean => programNamed(program)?.program === program && !isCombined(program);

/** Leaves out the writers whose names show them to be other programs, or on other hosts. Nothing, if there are none. */
export function withoutUnwanted({ names }: Mapping, writers: Writers, wanted: Wanted): SearchClause | undefined {
  const programs = wanted.programs?.every(hasOwnPods) ? wanted.programs : undefined;
  // What follows an @ tells namesakes apart, and is no part of the name that the engine has.
  const hostTests = wanted.hosts?.map((host) => wildcardTest(host.replace(/@.*/s, "")));
  const mayMatchSuffix =
    (writers.hasClusters || writers.pods.size > 0) && wanted.hosts?.some((host) => host.includes("*"));
  const isOtherHost = (host?: string): boolean =>
    Boolean(host && hostTests && !mayMatchSuffix && !hostTests.some((test) => test(host.toLowerCase())));

  function isUnwanted([pod, containers]: [string, string[]]): boolean {
    const { program, host } = hintsInOrigin(pod);
    const inside = containers.flatMap((container) => hintsInOrigin(originOf({ pod, container }, "")).program ?? []);
    const isKnown = program && !isCombined(program) && containers.length < MOST_PER_POD;
    return (
      isOtherHost(host) || Boolean(programs && isKnown && ![program, ...inside].some((each) => programs.includes(each)))
    );
  }

  const pods = [...writers.containers].filter(isUnwanted).map(([pod]) => pod);
  const hosts = writers.hosts.filter(isOtherHost);
  if (pods.length + hosts.length === 0) return undefined;
  // A document may have several fields for its host, and the first is the one that is read.
  const onHosts = names.host.paths.map((path, at) => {
    const fields = names.host.exact.filter((field) => field === path || field === `${path}.keyword`);
    return every(isOneOf(fields, hosts), none(hasAny([...names.pod.paths, ...names.host.paths.slice(0, at)])));
  });
  return none(isOneOf(names.pod.exact, pods), ...onHosts);
}
