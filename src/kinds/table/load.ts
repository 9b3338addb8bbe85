// Too much work, and who asks for it.

import { concatenated, firstIndex, groupBy } from "../../util/collections.ts";
import { MINUTE, SECOND } from "../../util/time.ts";
import { formatDuration, plural } from "../../util/units.ts";
import type { ControlPlane } from "../control-plane.ts";
import { type Episode, joinEpisodes, partsOf, rangeFinder, recast } from "../episode.ts";
import type { Kind, Verdict } from "../kind.ts";
import { HELD_UP, onlyIf } from "../mechanisms.ts";
import { clientOf, isAudited, isHealthCheck, isSlow, REQUEST_LINE } from "../requests.ts";
import type { Observation } from "../symptom.ts";
import { listed, optional, times, were } from "../wording.ts";

const LONG_WAIT_MS = 5 * SECOND;

export const throttled: Kind = {
  name: "throttled",
  help: {
    seen: "Status 429, outside start-up. With the cause `client-side`, a client waited for its own rate limit.",
    severity: "A warning; for a client's own limit, from two waits and 5 s",
  },
  depth: "symptom",
  splitBy: ({ symptom, instance }) => (symptom.cause ? instance.label : "server"),
  signatures: [
    {
      literal: ["due to client-side throttling", "Waited before sending request", "Throttling request took"],
      pattern: /(?:Waited for |request took |delay=")(?<took>[^\s",]+)(?!.*(?:Retry-After|retries:))/,
      cause: "client-side",
      // Discovery makes dozens of calls at once, and waits about a second.
      leastMs: 2 * SECOND,
      isInfo: true,
      samples: [
        "Waited for 11.6s due to client-side throttling, not priority and fairness, request: POST:https://10.0.0.1:6443/api/v1/pods",
      ],
    },
    { literal: "the server has received too many requests", isEcho: true },
  ],
  lookAlikes: [
    "Waited for 1.04s due to client-side throttling, not priority and fairness, request: GET:https://10.0.0.1:6443/apis/batch/v1?timeout=32s",
  ],
  fromRequest(event): Observation | undefined {
    if (event.request?.code !== 429) return undefined;
    const { body } = event.record;
    // A disruption budget, and a watch cache that is filling, answer 429 too.
    if (event.target.subresource === "eviction" || body.includes("(re)initializing")) return undefined;
    return { details: { name: / apf_pl="([^"]+)"/.exec(body)?.[1], client: clientOf(event) } };
  },
  causedBy: HELD_UP.map((mechanism) => onlyIf(mechanism, ({ cause }) => !cause)),
  judge(evidence): Verdict | undefined {
    const { count, worstMs } = evidence;
    if (evidence.cause) {
      return {
        severity: worstMs >= LONG_WAIT_MS && count > 1 ? "warning" : "notice",
        title: `${evidence.who("A client")} waited for its own rate limit ${times(count)}, for up to ${formatDuration(worstMs)}`,
        details: ["The client held these requests back itself, before the server saw them."],
        advice: "Raise its --kube-api-qps and --kube-api-burst, or whatever sets its client's QPS.",
      };
    }
    const clients = evidence.byBestWitness.tally("client");
    return {
      severity: "warning",
      title: `${were(count, "request")} turned away with 429 Too Many Requests`,
      details: [
        optional("From ", listed(clients.map(([client, own]) => `${client} (${own})`)), "."),
        optional("Priority level: ", listed(evidence.values("name")), "."),
      ],
      advice: evidence.causedBy
        ? "Mend the cause above."
        : "Slow the busiest client down, or give its priority level more seats.",
    };
  },
};

const LEAST_SLOW = 10;
/** A client that lists on a timer is one trouble, not one for each tick. */
const TICK_MS = 2 * MINUTE;
const HEAD_START_MS = 2 * SECOND;

/** Whatever makes everyone's requests slow. */
const BLOCKERS = ["etcd-slow-disk", "etcd-member-down", "etcd-down", "etcd-stall", "webhook-slow", "kms-failure"];

/** Makes a sum over the episodes that overlap some time: all that begin by its end, less all that end before its start. */
function totalWithin(
  episodes: readonly Episode[],
  amountOf: (episode: Episode) => number,
): (from: number, to: number) => number {
  const [begun, ended] = (["start", "end"] as const).map((edge) => {
    const sorted = episodes.toSorted((a, b) => a[edge] - b[edge]);
    const totals = [0];
    for (const episode of sorted) totals.push(totals[totals.length - 1] + amountOf(episode));
    return (time: number): number => totals[firstIndex(sorted.length, (at) => sorted[at][edge] > time)];
  });
  return (from, to) => begun(to) - ended(from - 1);
}

/** The runs of slow requests in which one client has most of the slow time. */
function heavyRuns(slow: readonly Episode[], plane: ControlPlane): Episode[] {
  const byCaller = [...groupBy(slow, ({ symptom }) => symptom.variant)].filter(
    ([caller, own]) => caller && joinEpisodes(own, TICK_MS).some(({ count }) => count >= LEAST_SLOW),
  );
  // Most logs end here, and are spared the sorting of their blockers.
  if (!byCaller.length) return [];
  const blockers = concatenated(BLOCKERS.map(plane.episodesOf));
  const findBlocker = rangeFinder(joinEpisodes(blockers, HEAD_START_MS));
  // A blocker that begins well after the client does, or is soon over, may be its doing, and excuses nothing.
  const isExcused = ({ start, end }: Episode): boolean =>
    findBlocker((start + end) / 2 - SECOND, start + HEAD_START_MS) !== undefined;
  const slowMsIn = totalWithin(slow, ({ totalMs }) => totalMs);
  const blockedIn = totalWithin(blockers, ({ count }) => count);
  // A client that starts among stalls that hurt more requests than its own is one more victim.
  const isHeavy = (run: Episode): boolean =>
    run.count >= LEAST_SLOW &&
    2 * run.totalMs > slowMsIn(run.start, run.end) &&
    blockedIn(run.start - MINUTE, run.start - SECOND) < run.count;
  return byCaller.flatMap(([caller, own]) => {
    const runs = joinEpisodes(
      own.filter((episode) => !isExcused(episode)),
      TICK_MS,
    );
    return runs
      .filter(isHeavy)
      .flatMap((run) => partsOf([run]).map((part) => recast(part, { kind: "heavy-client", subject: caller })));
  });
}

export const heavyClient: Kind = {
  name: "heavy-client",
  help: {
    seen: "One client, the subject, makes ten or more slow requests that nothing else explains, and that are most of the slow time.",
    severity: "A warning",
  },
  depth: "call",
  gapMs: 10 * SECOND,
  select(_, plane): Episode[] {
    const slow = plane.episodesOf("slow-requests");
    // Only one sort of record is counted: the one that says most about who asked.
    const isBest = [isAudited, (witness: string): boolean => witness === REQUEST_LINE].find((test) =>
      slow.some(({ symptom }) => test(symptom.witness)),
    );
    return heavyRuns(
      slow.filter(({ symptom }) => isBest?.(symptom.witness) ?? true),
      plane,
    );
  },
  judge(evidence): Verdict | undefined {
    const { subject, count, worstMs } = evidence;
    const [action] = evidence.values("object");
    const isList = action?.startsWith("LIST") ?? true;
    return {
      severity: "warning",
      title: `${subject} made ${plural(count, "slow request")}${optional(", mostly ", action)}, of up to ${formatDuration(worstMs)}`,
      details: [
        "They are most of the time that the server spent on slow requests meanwhile.",
        isList && "Large lists also take memory, and can get the server killed.",
      ],
      advice: `Have it ${isList ? "page its lists, narrow them with a selector, or use an informer" : "send fewer or smaller requests"}. A FlowSchema of its own protects the other clients.`,
      narrowTo: { field: isAudited(evidence.example.symptom.witness) ? "user" : "agent", values: [subject ?? ""] },
    };
  },
};

const MANY_REQUESTS = 20;
const PLACES: Record<string, string> = {
  http: "reading the request or writing to the client",
  admission: "admission",
  decoding: "decoding what etcd sent",
  "watch-cache": "the watch cache",
  encryption: "encryption at rest",
  apf: "a priority and fairness queue",
  authn: "authentication",
  authz: "authorization",
};

export const slowRequests: Kind = {
  name: "slow-requests",
  help: {
    seen: "Slow requests whose own records blame neither storage nor a webhook.",
    severity: "A warning from 20 in an hour",
  },
  depth: "symptom",
  gapMs: 2.5 * SECOND,
  isNeverRoutine: true,
  fromRequest(event): Observation | undefined {
    if (!event.request || !isSlow(event) || isHealthCheck(event)) return undefined;
    const object = `${event.verb} ${event.target.resource ?? event.request.url.split("?")[0]}`;
    return { variant: clientOf(event), durationMs: event.durationMs, details: { wait: event.wait?.wait, object } };
  },
  partOf: {
    mechanisms: [{ kinds: ["etcd-stall", "webhook-slow"] }],
  },
  causedBy: HELD_UP,
  judge(evidence): Verdict | undefined {
    const { count, worstMs, causedBy } = evidence;
    const places = evidence.values("wait").flatMap((wait) => PLACES[wait] ?? []);
    return {
      severity: evidence.peakCount >= MANY_REQUESTS ? "warning" : "notice",
      title: `${were(count, "request")} slow${causedBy ? "" : " for no reason found"}, up to ${formatDuration(worstMs)}`,
      details: [
        `Commonest first: ${listed(evidence.values("object"))}.`,
        places.length
          ? `Where the log says, the time went to ${places.join("; ")}.`
          : "The log does not say where the time went.",
      ],
      advice: causedBy
        ? "Mend the cause above."
        : "Run `kaplore top --sort p99` for their clients. If they are of all kinds, check the server's CPU.",
    };
  },
};

const MANY_CLOSES = 10;

export const slowWatcher: Kind = {
  name: "slow-watcher",
  help: {
    seen: "The server closed watches whose clients did not keep up. The subject is the resource.",
    severity: "A warning from 10",
  },
  depth: "symptom",
  gapMs: MINUTE,
  signatures: [
    {
      literal: "watcher close due to unresponsiveness",
      pattern:
        /Forcing (?:(?<subject>\S+) )?watcher close due to unresponsiveness(?:: (?<name>\*\S+)|.*?fields: "(?<object>[^"]*))?/,
      isInfo: true,
      isLoggedTwice: true,
      read: (_, { subject, name }) => ({ subject: subject ?? name }),
      samples: [
        'Forcing pods watcher close due to unresponsiveness: key: "/pods", labels: "", fields: "spec.nodeName=w1"',
      ],
    },
  ],
  judge: (evidence) => ({
    severity: evidence.count >= MANY_CLOSES ? "warning" : "notice",
    title: `The server closed ${plural(evidence.count, "watch", "watches")}${optional(" of ", evidence.subject)} whose client fell behind`,
    details: [
      "Each client then lists again, which adds load.",
      optional("Their selectors: ", listed(evidence.values("object")), "."),
    ],
    advice: "Find the client by its selector, and check its CPU limit and its network.",
  }),
};
