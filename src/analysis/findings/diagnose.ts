// Runs the rules, and ranks what they find.

import { API_SERVER } from "../../kube/programs.ts";
import type { Selection } from "../../query/selection.ts";
import type { Store } from "../../store/store.ts";
import { groupBy, sum } from "../../util/collections.ts";
import { SECOND } from "../../util/time.ts";
import { plural } from "../../util/units.ts";
import { Analysis } from "../analysis.ts";
import { blindSpotsOf } from "./blind-spots.ts";
import { countOf, Evidence, type Rule } from "./evidence.ts";
import { type Diagnosis, FINDING_SEVERITIES, type Finding } from "./finding.ts";
import { apiserviceUnavailable } from "./rules/apiservice-unavailable.ts";
import { authFailure } from "./rules/auth-failure.ts";
import { conversionFailure } from "./rules/conversion-failure.ts";
import { endlessRoutine } from "./rules/endless-routine.ts";
import { etcdDown } from "./rules/etcd-down.ts";
import { etcdStall } from "./rules/etcd-stall.ts";
import { failedStart } from "./rules/failed-start.ts";
import { notReady } from "./rules/not-ready.ts";
import { restart } from "./rules/restart.ts";
import { slowRequests } from "./rules/slow-requests.ts";
import { storageUnreadable } from "./rules/storage-unreadable.ts";
import { throttled } from "./rules/throttled.ts";
import { timeout } from "./rules/timeout.ts";
import { tlsHandshake } from "./rules/tls-handshake.ts";
import { unexplained } from "./rules/unexplained.ts";
import { webhookDenied } from "./rules/webhook-denied.ts";
import { webhookFailure } from "./rules/webhook-failure.ts";
import { webhookSlow } from "./rules/webhook-slow.ts";
import { diagnosisColumns, type Sightings, sightingsIn } from "./sightings.ts";

/** Causes come before their symptoms, as a rule can fold its episodes into an earlier finding. */
const RULES: readonly Rule[] = [
  failedStart,
  restart,
  etcdDown,
  etcdStall,
  webhookFailure,
  webhookSlow,
  webhookDenied,
  conversionFailure,
  storageUnreadable,
  apiserviceUnavailable,
  authFailure,
  tlsHandshake,
  throttled,
  notReady,
  timeout,
  slowRequests,
  unexplained,
  endlessRoutine,
];

function noteSharedAddresses(findings: Finding[]): void {
  const unreachable = findings.filter(({ address }) => address);
  for (const [address, group] of groupBy(unreachable, ({ address }) => address)) {
    if (group.length < 2) continue;
    const calls = plural(sum(group, countOf), "failed call");
    const note = `${group.length} findings, with ${calls} in all, come down to one unreachable address: ${address}.`;
    for (const finding of group) {
      finding.details.push(note);
      finding.advice = `Start with whatever should be listening on ${address}. ${finding.advice}`;
    }
  }
}

/** Each tenfold in how many it hurt, or in how long it lasted, is worth a point. */
function impactOf({ count, episodes, ongoing, kind }: Finding, evidence: Evidence): number {
  const seconds = sum(episodes, ({ start, end }) => end - start) / SECOND;
  const isBlip = episodes.every(evidence.isRoutine);
  return (
    Math.log10(count) +
    Math.log10(1 + seconds) +
    2 * (Number(ongoing) - Number(isBlip) - Number(kind === "unexplained"))
  );
}

function conclude(parts: Sightings[], store: Store): Diagnosis {
  const evidence = new Evidence(parts, store.timeRange()?.end ?? 0);
  const { findings, lives } = evidence;
  for (const rule of RULES) for (const finding of rule(evidence)) findings.push(finding);
  noteSharedAddresses(findings);
  const ranked = findings
    .map((finding) => ({
      finding,
      rank: FINDING_SEVERITIES.indexOf(finding.severity),
      impact: impactOf(finding, evidence),
    }))
    .sort((a, b) => a.rank - b.rank || b.impact - a.impact);
  const programs = store.inputs.map(({ instances }) => instances.of().program ?? undefined);
  const program = programs.includes(API_SERVER) ? API_SERVER : programs.find(Boolean);
  const start = lives.events.findLast(
    ({ stage, ref }) =>
      stage === "start" && (ref.input.instances.of().program ?? API_SERVER) === (program ?? API_SERVER),
  );
  return {
    server: start ? `${program ?? API_SERVER} ${start.detail}` : (program ?? null),
    findings: ranked.map(({ finding }) => finding),
    // Text with no times is no Kubernetes log, and has nothing to be blind to.
    blindSpots: store.timeRange() ? blindSpotsOf(parts, lives, program) : [],
  };
}

export const diagnose = (selection: Selection, { onlyAtEnd = false } = {}): Analysis<Diagnosis, Sightings> =>
  new Analysis(
    selection,
    {
      columns: diagnosisColumns(selection.store.options.needs?.columns ?? []),
      partOf: sightingsIn,
      conclude: (parts) => conclude(parts, selection.store),
    },
    { onlyAtEnd },
  );
