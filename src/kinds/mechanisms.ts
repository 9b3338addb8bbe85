// Ways in which one trouble leads to another, where several kinds share them.
import { ETCD, hasApiServer, isCombined } from "../kube/programs.ts";
import { MINUTE, SECOND, type TimeRange } from "../util/time.ts";
import { touches } from "./episode.ts";
import type { Evidence } from "./evidence.ts";
import type { Mechanism } from "./kind.ts";

/** Hosts' clocks differ a little, and some lines have only whole seconds. */
export const CLOCK_SLACK_MS = 3 * SECOND;

type Test = NonNullable<Mechanism["when"]>;

/** The same mechanism, with one more condition. */
export const onlyIf = (mechanism: Mechanism, test: Test): Mechanism => ({
  ...mechanism,
  when: (effect, cause) => test(effect, cause) && (mechanism.when?.(effect, cause) ?? true),
});

/** Where no host is known, they may be one. */
export const onOneHost: Test = (effect, cause) =>
  effect.instances.some((one) => cause.instances.some(({ host }) => !host || !one.host || host === one.host));

export const inOneInstance: Test = (effect, cause) => effect.instances.some((one) => cause.instances.includes(one));

export const overlap: Test = (effect, cause) => cause.episodes.some(touches(effect.episodes, SECOND));

/** What goes on for this long after a passing trouble is over has some other cause. */
const LINGERING_MS = 5 * MINUTE;
const PASSING = ["restart", "etcd-slow-disk", "etcd-election", "etcd-stall", "webhook-slow", "heavy-client"];

const endsWithIt: Test = (effect, cause) => !PASSING.includes(cause.kind) || effect.end - cause.end < LINGERING_MS;

/** Whether a program logged it, or is what it is about. */
export const concerns = (evidence: Evidence, isProgram: (program: string | null) => boolean): boolean =>
  evidence.subject && evidence.kind !== "failed-start"
    ? isProgram(evidence.subject)
    : evidence.instances.some(({ program }) => isProgram(program));

export const isEtcd = (program: string | null): boolean => program === ETCD || isCombined(program);

/** The ways in which a process is gone for a while. */
export const OUTAGES = ["crash", "failed-start", "crash-loop", "restart"];

/** A process that dies logs nothing, so its absence shows in other logs before its restart does in its own. */
const UNNOTICED_MS = 2 * MINUTE;
const COMING_BACK_MS = 30 * SECOND;

/** A panic that was survived is no outage, and a process that logs its own end was there until then. */
function wasGone(effect: Evidence, outage: Evidence): boolean {
  if (outage.kind === "crash" && !outage.has("died")) return false;
  const isEndLogged = outage.kind === "crash" || (outage.kind === "restart" && outage.cause !== "silent");
  const isUnderWay = ({ start, end }: TimeRange): boolean =>
    effect.start >= start - CLOCK_SLACK_MS && effect.start <= end + COMING_BACK_MS;
  return !isEndLogged || outage.episodes.some(isUnderWay);
}

export const outageOf = (isProgram: (program: string | null) => boolean): Mechanism => ({
  kinds: OUTAGES,
  when: (effect, cause) =>
    concerns(cause, isProgram) &&
    (cause.kind === "restart" || !inOneInstance(effect, cause)) &&
    endsWithIt(effect, cause) &&
    wasGone(effect, cause),
  beforeMs: UNNOTICED_MS,
  afterMs: COMING_BACK_MS,
});

export const SERVER_OUTAGE = outageOf((program) => program !== null && hasApiServer(program));

/** After this long a cluster has got over the loss of one member. */
const RECOVERY_MS = 30 * SECOND;

const holdsUp: Test = (effect, cause) =>
  cause.kind !== "etcd-member-down" ||
  cause.episodes.some(({ start }) => Math.abs(effect.start - start) < RECOVERY_MS) ||
  new Set(effect.alongside("etcd-member-down", RECOVERY_MS).map(({ symptom }) => symptom.subject)).size > 1;

/** The kinds go from the deepest up, so that an effect hangs from the deepest that was going on. */
export const etcdHoldsUp = (afterMs: number): Mechanism => ({
  kinds: ["etcd-slow-disk", "etcd-member-down", "etcd-election", "etcd-down", "etcd-stall"],
  when: (effect, cause) => endsWithIt(effect, cause) && holdsUp(effect, cause),
  afterMs,
});

/** Whatever makes requests wait. Each resource reconnects by itself for some seconds after etcd is back. */
export const HELD_UP: readonly Mechanism[] = [
  etcdHoldsUp(5 * SECOND),
  { kinds: ["kms-failure", "heavy-client", "webhook-slow"], when: endsWithIt },
  { kinds: ["webhook-failure"], when: (_, cause) => cause.causes.includes("timeout") },
];

export const THROUGH_TUNNEL: Mechanism = { kinds: ["tunnel-down"], when: ({ cause }) => cause === "tunnel" };
