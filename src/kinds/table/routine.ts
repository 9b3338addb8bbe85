// Warnings and errors that healthy clusters log too.
import { HOUR } from "../../util/time.ts";
import { formatDuration, plural } from "../../util/units.ts";
import type { Kind } from "../kind.ts";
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
  "queueset::currentR overflow",
  "missing content for serving cert",
  "watchlist request ended with an error, falling back",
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
  "dropped Raft message",
  "check file permission",
  "found invalid file",
  "failed to receive watch request from gRPC stream",
  "failed to send watch",
  "failed to write status",
  "is deprecated",
  "since ETCD_UNSUPPORTED_ARCH is set",
  "ignored streaming request; ID mismatch",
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
  "RemoveStaleState: removing container",
  "Failed to get system container stats",
  '"kube-root-ca.crt" not found',
  "Hostname for pod was too long",
  // A FlexVolume driver's folder is probed while it is being installed.
  "Failed to unmarshal output for command: init",
  "FlexVolume: driver call failed",
  "error creating Flexvolume plugin from directory",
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
    {
      literal: "error resolving ",
      pattern: /^error resolving [\w-]+\/[\w-]+: /,
      samples: ["error resolving shop/api: no endpoints"],
    },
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
