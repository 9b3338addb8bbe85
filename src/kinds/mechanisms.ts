// Ways in which one trouble leads to another, where several kinds share them.
import { ETCD, hasApiServer, isCombined } from "../kube/programs.ts";
import { MINUTE, SECOND } from "../util/time.ts";
import type { Evidence } from "./evidence.ts";
import type { Mechanism } from "./kind.ts";

type Test = NonNullable<Mechanism["when"]>;

/** Where no host is known, they may be one. */
export const onOneHost: Test = (effect, cause) =>
  effect.instances.some((one) => cause.instances.some(({ host }) => !host || !one.host || host === one.host));

export const inOneInstance: Test = (effect, cause) => effect.instances.some((one) => cause.instances.includes(one));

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

export const outageOf = (isProgram: (program: string | null) => boolean, causes?: readonly string[]): Mechanism => ({
  kinds: OUTAGES,
  when: (effect, cause) =>
    concerns(cause, isProgram) &&
    !cause.has("survived") &&
    (cause.kind === "restart" || !inOneInstance(effect, cause)) &&
    (!causes || causes.includes(effect.cause ?? "")),
  beforeMs: UNNOTICED_MS,
  afterMs: 30 * SECOND,
});

export const SERVER_OUTAGE = outageOf((program) => program !== null && hasApiServer(program));

/** After this long a cluster has got over the loss of one member. */
const RECOVERY_MS = 30 * SECOND;

const holdsUp: Test = (effect, cause) =>
  cause.kind !== "etcd-member-down" ||
  cause.episodes.some(({ start }) => Math.abs(effect.start - start) < RECOVERY_MS) ||
  new Set(effect.alongside("etcd-member-down", RECOVERY_MS).map(({ symptom }) => symptom.subject)).size > 1;

/** The kinds go from the deepest up, so that an effect hangs from the deepest that was going on. */
export const etcdHoldsUp = (afterMs: number, when?: Test): Mechanism => ({
  kinds: ["etcd-slow-disk", "etcd-member-down", "etcd-election", "etcd-down", "etcd-stall"],
  when: (effect, cause) => (when?.(effect, cause) ?? true) && holdsUp(effect, cause),
  afterMs,
});

/** Whatever makes requests wait. Each resource reconnects by itself for some seconds after etcd is back. */
export const HELD_UP: readonly Mechanism[] = [
  etcdHoldsUp(5 * SECOND),
  { kinds: ["kms-failure", "heavy-client", "webhook-slow"] },
  { kinds: ["webhook-failure"], when: (_, cause) => cause.causes.includes("timeout") },
];

export const THROUGH_TUNNEL: Mechanism = { kinds: ["tunnel-down"], when: ({ causes }) => causes.includes("tunnel") };
