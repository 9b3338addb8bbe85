// Every kind. A message belongs to the first that matches it, so a kind comes before any whose words it may quote.
import { SECOND } from "../util/time.ts";
import type { FactKind, Kind } from "./kind.ts";
import { apiserviceUnavailable, kubeletUnreachable, tunnelDown } from "./table/calls.ts";
import { certificateExpired, clockSkew, tlsHandshake } from "./table/certificates.ts";
import { CHANGE_FACTS, GROWTH_FACTS } from "./table/changes.ts";
import { apiMissing, apiserverUnreachable, deprecatedApi, leaderLost } from "./table/clients.ts";
import { etcdElection, etcdMemberDown, MEMBER_FACTS } from "./table/etcd-cluster.ts";
import { etcdCorrupt, etcdFull, etcdSlowDisk, objectTooLarge } from "./table/etcd-data.ts";
import { etcdDown, etcdStall } from "./table/etcd-service.ts";
import { resourceExhausted } from "./table/host.ts";
import { authFailure, authProviderFailure, forbidden } from "./table/identity.ts";
import { LIFECYCLE_FACTS } from "./table/lifecycle.ts";
import { heavyClient, slowRequests, slowWatcher, throttled } from "./table/load.ts";
import { crashLoop, ipAllocation, nodeNotReady } from "./table/nodes.ts";
import { crash, failedStart } from "./table/process.ts";
import { restart } from "./table/restart.ts";
import { notReady, serverError, timeout } from "./table/serving.ts";
import { auditFailure, kmsFailure, storageUnreadable } from "./table/storage.ts";
import { otherWorkload, routine, unexplained } from "./table/unexplained.ts";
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
  routine,
  unexplained,
  otherWorkload,
];

const FACTS = [...LIFECYCLE_FACTS, ...MEMBER_FACTS, ...CHANGE_FACTS];

/** Any write may be a sign of growth, so that is all that it shows only if it shows nothing else. */
export const ALL_KINDS: readonly FactKind[] = [...FACTS, ...KINDS, ...GROWTH_FACTS];

const GAPS = new Map(ALL_KINDS.map(({ name, gapMs = 10 * SECOND }) => [name, gapMs]));

export const gapMsOf = (kind: string): number => GAPS.get(kind) ?? 0;

export const isFact = (kind: string): boolean => !KINDS.some(({ name }) => name === kind);
