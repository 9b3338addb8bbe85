// Warnings and errors that no other kind takes: those that every healthy cluster logs, and the rest.

import { HOUR, MINUTE } from "../../util/time.ts";
import { formatDuration, plural } from "../../util/units.ts";
import { recast, tallyOf } from "../episode.ts";
import type { Evidence } from "../evidence.ts";
import type { Kind, Verdict } from "../kind.ts";
import { inOneInstance } from "../mechanisms.ts";
import { gist } from "../wording.ts";

export const ROUTINE = "routine";
export const UNEXPLAINED = "unexplained";

const API_SERVER_LINES = [
  "Skipping API ",
  "Resetting endpoints for master service",
  'namespaces "kube-system" not found',
  "Found stale data, removed previous endpoints",
  "Unable to remove old endpoints from kubernetes service",
  "Error removing old endpoints",
  "no RequestInfo found in the context",
  "error resolving ",
  "is not allocated; repairing",
  "may have leaked",
  "Terminating all watchers from cacher",
  "unable to encode watch object",
  "required revision has been compacted",
  "addrConn.createTransport failed to connect",
  "retrying of unary invoker failed",
  "Will retry updating lease",
  "Error proxying data from",
  "Error on socket receive",
  "error encountered while streaming results via websocket",
  "slow openapi aggregation",
  "AUDIT: id=",
  "no API server IP addresses were listed in storage",
  "failed to list /registry/",
];

const ETCD_LINES = [
  "Running http and grpc server on single port",
  "simple token is not cryptographically signed",
  "TCP streaming connection with",
  "failed to find remote peer in cluster",
  "failed to find member",
  "failed to get version",
  "cannot get the version of member",
  " on stream Message",
  " on stream MsgApp",
  '"request stats"',
  "/health error",
  "serving /health false",
  "ignored out-of-date read index response",
  "failed to send out heartbeat on time",
  "server is likely overloaded",
  "dropped internal Raft message",
  "check file permission",
  "found invalid file",
  "failed to receive watch request from gRPC stream",
  "failed to send watch",
  "failed to write status",
  "is deprecated",
];

const CLIENT_LINES = [
  "the object has been modified",
  "Operation cannot be fulfilled",
  "context canceled",
  "too old resource version",
  "The resourceVersion for the provided watch is too old",
  "very short watch",
  ": unknown (get ",
  "no cloud provider provided",
  "Flexvolume plugin directory",
  "Neither --kubeconfig nor --master was specified",
  "extension-apiserver-authentication",
  "Continuing without authentication configuration",
  "authentication-tolerate-lookup-failure",
  "No authentication-kubeconfig provided",
  "No authorization-kubeconfig provided",
  "because it is being terminated",
  "Missing timestamp for Node",
  "Failed to update statusUpdateNeeded field",
  "pod already present in the active queue",
];

const KUBELET_LINES = [
  "pleg has yet to be successful",
  "status check may not have completed yet",
  "failed to get node info",
  "Error getting node",
  "Error getting the current node from lister",
  "Image garbage collection failed once",
  "Failed to get the info of the filesystem with mountpoint",
  "ContainerStatus from runtime service failed",
  "Failed creating a mirror pod",
  "Nameserver limits",
  "Accounting not enabled for pid",
  "failed GetNode: node",
  "unrecognized feature gate",
  // Other pods' troubles are not the control plane's.
  "Error syncing pod",
  "network is not ready",
  "Probe failed",
  '"Container terminated"',
  '"Container waiting"',
  'logger="cluster-event"',
];

const ENDLESS_COUNT = 50;

export const routine: Kind = {
  name: ROUTINE,
  help: {
    seen: "A message that healthy clusters log too. It is listed as `unexplained`, and only if it never stops.",
    severity: "A notice from 50 over an hour",
  },
  depth: "unknown",
  signatures: [
    { literal: [...API_SERVER_LINES, ...ETCD_LINES, ...CLIENT_LINES, ...KUBELET_LINES] },
    { literal: '" not found', pattern: /^node "[^"]+" not found/, samples: ['node "cp1" not found'] },
  ],
  judge: ({ count, start, end, message }) =>
    count >= ENDLESS_COUNT && end - start >= HOUR
      ? {
          kind: UNEXPLAINED,
          severity: "notice",
          title: `${plural(count, "repeat")}: ${gist(message)}`,
          details: [`This message is usually harmless, but it kept coming for ${formatDuration(end - start)}.`],
          advice: "Read the evidence to see what keeps provoking it.",
        }
      : undefined,
};

/** A message that comes this often, for this long, is not going to go away. */
const PERSISTENT_COUNT = 10;
const PERSISTENT_MS = 10 * MINUTE;
/** This many errors matter however briefly they came. */
const FLOOD = 100;

const isFatal = ({ parts }: Evidence): boolean => parts.some(({ symptom }) => symptom.isFatal);

const hasSameAddress = (errors: Evidence, outage: Evidence): boolean =>
  !isFatal(errors) &&
  errors.values("address").some((address) => address === outage.subject || outage.values("address").includes(address));

export const unexplained: Kind = {
  name: UNEXPLAINED,
  help: {
    seen: "One for each pattern of errors that no other kind covers, and for each warning that came 10 times over 10 minutes.",
    severity: "Critical for a fatal line; a warning if it persists or floods",
  },
  depth: "unknown",
  partOf: {
    mechanisms: [
      { kinds: ["etcd-down", "etcd-member-down", "webhook-failure", "apiserver-unreachable"], when: hasSameAddress },
      {
        kinds: ["etcd-down", "etcd-member-down"],
        when: (errors, outage) => errors.has("rpc") && !isFatal(errors) && inOneInstance(errors, outage),
      },
    ],
    tell: ({ count, message }) => `It also shows in ${plural(count, "line")} like this: ${gist(message)}`,
  },
  judge(evidence): Verdict | undefined {
    const { count, start, end, message } = evidence;
    const severities = evidence.values("status");
    const worst = ["fatal", "error"].find((severity) => severities.includes(severity)) ?? "warning";
    const isPersistent = count >= PERSISTENT_COUNT && end - start >= PERSISTENT_MS;
    if (worst === "warning" && !isPersistent) return undefined;
    const counted =
      severities.length > 1
        ? `${plural(count, "message")} (${severities.join(", ")})`
        : plural(count, worst === "fatal" ? "fatal error" : worst);
    return {
      severity: worst === "fatal" ? "critical" : isPersistent || count >= FLOOD ? "warning" : "notice",
      title: `${counted}${count > 1 ? " like this" : ""}: ${gist(message)}`,
      details: [isPersistent && `It kept coming for ${formatDuration(end - start)}.`],
      advice: "No rule covers this message: read the evidence, and what came just before it.",
    };
  },
};

const HARMLESS = [ROUTINE, "deprecated-api", "throttled", "tls-handshake"];

export const otherWorkload: Kind = {
  name: "other-workload",
  help: {
    seen: "The errors of a program outside the control plane, where the control plane's logs are open too. It is listed as `unexplained`.",
    severity: "A notice, and last",
  },
  depth: "unknown",
  select: (_, plane) =>
    plane.ofOtherWorkloads
      .filter(
        (episode) => !HARMLESS.includes(episode.symptom.kind) && tallyOf([episode], "status")[0]?.[0] !== "warning",
      )
      .map((episode) =>
        recast(episode, {
          kind: "other-workload",
          subject: episode.instance.program ?? "",
          witness: "",
          isEcho: false,
        }),
      ),
  judge: ({ subject, count, message }) => ({
    kind: UNEXPLAINED,
    severity: "notice",
    title: `${subject}, outside the control plane, logged ${plural(count, "problem")}${count > 1 ? ", first" : ""}: ${gist(message)}`,
    advice: "Open its log alone for a report of its own.",
  }),
};
