// Whose change began some trouble, where an audit log shows it.
import { addTo, entryOf, firstIndex, groupBy, largestFirst, sum } from "../util/collections.ts";
import { MINUTE, SECOND } from "../util/time.ts";
import { formatCount } from "../util/units.ts";
import type { ControlPlane } from "./control-plane.ts";
import { detailOf, type Episode, tallyOf } from "./episode.ts";
import type { Evidence } from "./evidence.ts";
import type { Culprit } from "./kind.ts";

/** A change older than this had time to show sooner, and proves nothing. */
const RECENT_MS = 10 * MINUTE;
/** The records of a change and of its first victim can come in either order. */
const DISORDER_MS = SECOND;
const PAST_TENSES: Record<string, string> = { create: "created", delete: "deleted" };

/** The last change that fits, shortly before the trouble began. Its subject is `resource/[namespace/]name`. */
export function lastChange(
  { start }: Evidence,
  plane: ControlPlane,
  fits: (object: string, verb: string, change: Episode) => boolean,
): Culprit | undefined {
  const verbOf = (change: Episode): string => detailOf(change, "verb") ?? "";
  const changes = plane.episodesOf("change");
  const indexAt = (time: number): number => firstIndex(changes.length, (at) => changes[at].start > time);
  const episode = changes
    .slice(indexAt(start - RECENT_MS), indexAt(start + DISORDER_MS))
    .findLast((change) => fits(change.symptom.subject ?? "", verbOf(change), change));
  const user = episode && detailOf(episode, "user");
  return user
    ? { user, episode, action: `${PAST_TENSES[verbOf(episode)] ?? "changed"} ${episode.symptom.subject}` }
    : undefined;
}

/** Whoever deleted the Service that was called. */
export const serviceRemover = (evidence: Evidence, plane: ControlPlane): Culprit | undefined =>
  evidence.cause === "no-service"
    ? lastChange(evidence, plane, (object) => object === `services/${evidence.values("service")[0]}`)
    : undefined;

const GRANT = /allowed by (Cluster)?RoleBinding "([^"/]+)(?:\/([^"]+))?" of (Cluster)?Role "([^"]+)"/;

/** The binding and the role that an authorizer's reason names. */
function objectsIn(grant: string): string[] {
  const [, isClusterWide, binding, namespace, isClusterRole, role] = GRANT.exec(grant) ?? [];
  if (!binding) return [];
  return [
    isClusterWide ? `clusterrolebindings/${binding}` : `rolebindings/${namespace}/${binding}`,
    isClusterRole ? `clusterroles/${role}` : `roles/${namespace}/${role}`,
  ];
}

/** Each server's authorizer learns of a change through its own watch. */
const PROPAGATION_MS = 2 * SECOND;

/** Thousands of users may be refused, and each asks. */
const CALLERS_BY_USER = new WeakMap<ControlPlane, Map<string, ControlPlane["callers"]>>();

/** Whoever took away the binding or role by which a user had been allowed. */
export function rightsRemover(evidence: Evidence, plane: ControlPlane): Culprit | undefined {
  const allowed = entryOf(CALLERS_BY_USER, plane, () => groupBy(plane.callers, ({ user }) => user)).get(
    evidence.subject ?? "",
  );
  if (!allowed) return undefined;
  return lastChange(evidence, plane, (object, verb, change) => {
    const through = allowed.filter(({ grant }) => objectsIn(grant).includes(object));
    const wasUsed = through.some(({ start }) => start <= change.start);
    const isStillUsed = through.some(({ end }) => end > change.start + PROPAGATION_MS && end <= evidence.end);
    return verb !== "create" && wasUsed && !(verb === "delete" && isStillUsed);
  });
}

const LEAST_GROWTH = 20;
const LEAD_OVER_NEXT = 2;

/** The user who was adding objects right up to the time that etcd filled, and far more than anyone else kept. */
export function mainWriter({ start }: Evidence, plane: ControlPlane): Culprit | undefined {
  const runs = plane.episodesOf("created").filter((run) => run.start < start && run.end >= start - 5 * SECOND);
  const growth = new Map<string | undefined, number>();
  for (const { symptom, count } of runs) addTo(growth, symptom.subject, count);
  for (const { symptom, count, end } of plane.episodesOf("deleted")) {
    const isMeanwhile = runs.some((run) => run.symptom.subject === symptom.subject && end >= run.start);
    if (isMeanwhile) addTo(growth, symptom.subject, -count);
  }
  const [[user, kept] = [], [, next = 0] = []] = largestFirst(growth);
  if (!user || !kept || kept < LEAST_GROWTH || kept < LEAD_OVER_NEXT * next) return undefined;
  const own = runs.filter(({ symptom }) => symptom.subject === user);
  const created = sum(own, ({ count }) => count);
  const deleted = created > kept ? formatCount(created - kept) : "none";
  const action = `created ${formatCount(created)} objects, mostly ${tallyOf(own, "object")[0][0]}, up to the moment that it filled, and deleted ${deleted}`;
  return { user, action, episode: own[0] };
}

/** The users who had been sending the requests that then got 401: they have the same agent and address, and stop. */
export function usersLockedOut(evidence: Evidence, plane: ControlPlane): string[] {
  const refused = new Set(tallyOf(evidence.alongside("auth-failure", SECOND), "agent").map(([agent]) => agent));
  const alike = plane.callers.filter(({ agent, client }) => refused.has(`${client} ${agent}`));
  const goOn = alike.filter(({ end }) => end > evidence.start + PROPAGATION_MS && end <= evidence.end + SECOND);
  const before = alike.filter(({ start, user }) => start <= evidence.start && !goOn.some((each) => each.user === user));
  return [...new Set(before.map(({ user }) => user))].sort();
}
