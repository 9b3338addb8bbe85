// Every kind. A message belongs to the first that matches it, so a kind comes before any whose words it may quote.
import { SECOND } from "../util/time.ts";
import type { FactKind, Kind } from "./kind.ts";
import { ipAllocation } from "./table/addresses.ts";
import { authFailure, authProviderFailure } from "./table/authentication.ts";
import { apiserviceUnavailable, kubeletUnreachable, tunnelDown } from "./table/calls.ts";
import { certificateExpired } from "./table/certificates.ts";
import { CHANGE_FACTS, GROWTH_FACTS } from "./table/changes.ts";
import { apiMissing, apiserverUnreachable, deprecatedApi } from "./table/clients.ts";
import { clockSkew } from "./table/clock.ts";
import { crash } from "./table/crash.ts";
import { etcdCorrupt, etcdFull, etcdSlowDisk, objectTooLarge } from "./table/etcd-data.ts";
import { etcdDown } from "./table/etcd-down.ts";
import { etcdElection } from "./table/etcd-elections.ts";
import { MEMBER_FACTS } from "./table/etcd-facts.ts";
import { etcdMemberDown } from "./table/etcd-members.ts";
import { etcdStall } from "./table/etcd-stall.ts";
import { failedStart } from "./table/failed-start.ts";
import { forbidden } from "./table/forbidden.ts";
import { tlsHandshake } from "./table/handshakes.ts";
import { resourceExhausted } from "./table/host.ts";
import { leaderLost } from "./table/leases.ts";
import { LIFECYCLE_FACTS } from "./table/lifecycle.ts";
import { heavyClient, slowRequests, slowWatcher, throttled } from "./table/load.ts";
import { nodeNotReady } from "./table/nodes.ts";
import { restart } from "./table/restart.ts";
import { routine } from "./table/routine.ts";
import { notReady, serverError, timeout } from "./table/serving.ts";
import { crashLoop } from "./table/static-pods.ts";
import { auditFailure, kmsFailure, storageUnreadable } from "./table/storage.ts";
import { otherPods, otherWorkload, unexplained } from "./table/unexplained.ts";
import { conversionFailure, webhookDenied, webhookFailure, webhookSlow } from "./table/webhooks.ts";

export const KINDS: readonly Kind[] = [
  webhookDenied,
  resourceExhausted,
  auditFailure,
  webhookFailure,
  conversionFailure,
  apiserviceUnavailable,
  authProviderFailure,
  clockSkew,
  certificateExpired,
  kubeletUnreachable,
  tunnelDown,
  kmsFailure,
  storageUnreadable,
  etcdCorrupt,
  etcdFull,
  objectTooLarge,
  etcdSlowDisk,
  etcdMemberDown,
  etcdElection,
  leaderLost,
  failedStart,
  etcdDown,
  webhookSlow,
  etcdStall,
  crashLoop,
  ipAllocation,
  nodeNotReady,
  authFailure,
  forbidden,
  tlsHandshake,
  throttled,
  slowWatcher,
  notReady,
  timeout,
  crash,
  apiMissing,
  apiserverUnreachable,
  serverError,
  heavyClient,
  slowRequests,
  deprecatedApi,
  restart,
  otherPods,
  routine,
  unexplained,
  otherWorkload,
];

const FACTS = [...LIFECYCLE_FACTS, ...MEMBER_FACTS, ...CHANGE_FACTS];

/** Any write may be a sign of growth, so that is all that it shows only if it shows nothing else. */
export const ALL_KINDS: readonly FactKind[] = [...FACTS, ...KINDS, ...GROWTH_FACTS];

const GAPS = new Map(ALL_KINDS.map(({ name, gapMs = 10 * SECOND }) => [name, gapMs]));

export const gapMsOf = (kind: string): number => GAPS.get(kind) ?? 0;

const FACT_NAMES = new Set([...FACTS, ...GROWTH_FACTS].map(({ name }) => name));

export const isFact = (kind: string): boolean => FACT_NAMES.has(kind);
