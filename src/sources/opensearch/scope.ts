// Which documents an input stands for: those that its URL picks, or else the control plane's.
import type { TimeRange } from "../../util/time.ts";
import type { Address } from "./address.ts";
import { between, every, globAsRegexp, hasAny, isOneOf, none, type SearchClause, some } from "./clauses.ts";
import type { Client } from "./client.ts";
import { Refusal } from "./http.ts";
import type { Mapping } from "./mapping.ts";
import { NAME_ROLES, type NameRole } from "./roles.ts";

/** Some of an index's documents. */
export type IndexScope = { client: Client; mapping: Mapping; filter: SearchClause };

export const narrowed = (scope: IndexScope, ...more: SearchClause[]): IndexScope => ({
  ...scope,
  filter: every(scope.filter, ...more),
});

export const queryIn = ({ filter, mapping }: IndexScope, range: TimeRange): SearchClause =>
  every(filter, between(mapping.time, range));

const PROGRAMS = "kube-apiserver|etcd|kube-controller-manager|(openshift-)?kube-scheduler";
const CONTROL_PLANE_PODS = `(${PROGRAMS})(-.*)?`;
const HELPER_PODS = `(${PROGRAMS})-(operator|guard|backup)(-.*)?`;
const CONTROL_PLANE_UNITS = String.raw`(${PROGRAMS}|k3s|rke2(-server)?|k0s(controller)?|.*kubelite)(\.service)?`;

const MOST_NAMES = 10_000;

/** A clause for the documents whose name in this role matches one of Lucene's regular expressions. */
type NameMatcher = (role: NameRole, regexp: string) => Promise<SearchClause>;

const byRegexp =
  ({ names }: Mapping): NameMatcher =>
  async (role, value): Promise<SearchClause> =>
    some(...names[role].exact.map((field) => ({ regexp: { [field]: { value } } })));

/** For an engine that allows no expensive queries. It misses pods that appear later. */
const byListing =
  (client: Client, { names }: Mapping): NameMatcher =>
  async (role, include): Promise<SearchClause> => {
    const fields = names[role].exact;
    const aggs = Object.fromEntries(fields.map((field, at) => [at, { terms: { field, include, size: MOST_NAMES } }]));
    const lists = Object.values((await client.search({ size: 0, aggs })).aggregations);
    if (lists.some(({ buckets }) => buckets.length >= MOST_NAMES)) {
      throw new Refusal(`${client.name} allows no pattern queries, and has too many names to list: narrow ?${role}=`);
    }
    return isOneOf(
      fields,
      lists.flatMap(({ buckets }) => buckets.map(({ key }) => key)),
    );
  };

async function controlPlane({ names, text, auditPlaces }: Mapping, matches: NameMatcher): Promise<SearchClause[]> {
  if (names.pod.paths.length + names.unit.exact.length === 0) return [];
  const pods = every(await matches("pod", CONTROL_PLANE_PODS), none(await matches("pod", HELPER_PODS)));
  const audit = some(
    hasAny(auditPlaces.map((place) => `${place}auditID`)),
    ...text.map(({ path }) => ({ match: { [path]: "requestReceivedTimestamp" } })),
  );
  const onHosts = some(audit, await matches("unit", CONTROL_PLANE_UNITS));
  return [some(pods, every(none(hasAny(names.pod.paths)), onHosts))];
}

async function filterOf({ globs }: Address, mapping: Mapping, matches: NameMatcher): Promise<SearchClause> {
  const clauses = globs.pod || globs.unit || globs.container ? [] : await controlPlane(mapping, matches);
  for (const role of NAME_ROLES) {
    // `*` also picks the lines that have no such name.
    if (globs[role] && !globs[role].includes("*"))
      clauses.push(await matches(role, globs[role].map(globAsRegexp).join("|")));
  }
  return every(...clauses);
}

/** Gives the scope, and what `first` found in it. That first search shows whether the engine takes patterns. */
export async function openScope<Found>(
  client: Client,
  address: Address,
  mapping: Mapping,
  first: (scope: IndexScope) => Promise<Found>,
): Promise<[IndexScope, Found]> {
  async function attempt(matches: NameMatcher): Promise<[IndexScope, Found]> {
    const scope = { client, mapping, filter: await filterOf(address, mapping, matches) };
    return [scope, await first(scope)];
  }
  try {
    return await attempt(byRegexp(mapping));
  } catch (error) {
    if (!(error instanceof Refusal && error.message.includes("allow_expensive_queries"))) throw error;
    return attempt(byListing(client, mapping));
  }
}
