// The API server's calls into the cluster: to aggregated APIs and to kubelets, and the tunnel that may carry them.

import { MINUTE } from "../../util/time.ts";
import { plural } from "../../util/units.ts";
import { because, callCauseIn, whatToCheck, whyItFailed } from "../calls.ts";
import { lastChange, serviceRemover } from "../culprits.ts";
import type { Kind, Verdict } from "../kind.ts";
import { THROUGH_TUNNEL } from "../mechanisms.ts";
import { forSoLong, listed, optional } from "../wording.ts";

/** Every group fails when it is the API server that is gone. */
const SERVER_IS_GONE = /dial tcp|Unauthorized/;

/** A check is repeated within seconds, so one or two failures are a pod that was restarting. */
const SEVERAL_CHECKS = 3;

export const apiserviceUnavailable: Kind = {
  name: "apiservice-unavailable",
  help: {
    seen: "An aggregated API failed its availability check, its OpenAPI download or a client's discovery. One more cause: `rejected`.",
    severity: "A warning; a notice during a start, or for one or two checks long ago",
  },
  depth: "call",
  isCall: true,
  isNeverRoutine: true,
  signatures: [
    {
      literal: ["loading OpenAPI spec for", "Error updating APIService", "failed to download v"],
      pattern: /(?:spec for|APIService|download) "?(?<subject>v\d\w*\.[\w.-]*\w)/,
      isInfo: true,
      samples: [
        'loading OpenAPI spec for "v1beta1.metrics.k8s.io" failed with: failed to retrieve openAPI spec, http error: ResponseCode: 503',
      ],
    },
    {
      literal: "failed with: failing or missing response",
      pattern: /\b(?<subject>v\d\w*\.[\w.-]{1,253}) failed with/,
      samples: ["v1beta1.metrics.k8s.io failed with: failing or missing response from https://10.96.0.9:443/apis: EOF"],
    },
    {
      literal: '"changing APIService availability"',
      pattern: / name="(?<subject>[^"]+)".* newStatus="?False/,
      isInfo: true,
      samples: [
        '"changing APIService availability" name="v1beta1.metrics.k8s.io" oldStatus="True" newStatus="False" reason="MissingEndpoints"',
      ],
    },
    {
      literal: "Couldn't get resource list",
      pattern: / (?:gv|groupVersion)="(?<name>[a-z][\w.-]*\.[\w.-]+)\/(?<version>v\d\w*)/,
      unless: SERVER_IS_GONE,
      isEcho: true,
      read: (_, { name, version }) => ({ subject: `${version}.${name}` }),
      samples: [
        `"Couldn't get resource list" err="the server is currently unable to handle the request" gv="metrics.k8s.io/v1beta1"`,
      ],
    },
    {
      literal: "unable to handle the request (get pods.metrics.k8s.io)",
      subject: "v1beta1.metrics.k8s.io",
      isEcho: true,
    },
    {
      literal: [
        "unable to retrieve the complete list of server APIs",
        "failed to discover some groups",
        "couldn't get resource list for",
        "stale GroupVersion discovery",
      ],
      pattern: /(?:APIs: |map\[|list for |discovery: )(?<name>[a-z][\w.-]*\.[\w.-]+)\/(?<version>v\d\w*)/,
      unless: SERVER_IS_GONE,
      isEcho: true,
      isInfo: true,
      read: (text, { name, version }) => ({
        subject: `${version}.${name}`,
        details: { namespace: /deletion of namespace (\S+) failed/.exec(text)?.[1] },
      }),
      samples: [
        "unable to retrieve the complete list of server APIs: metrics.k8s.io/v1beta1: the server is currently unable to handle the request",
      ],
    },
  ],
  causedBy: [{ ...THROUGH_TUNNEL, beforeMs: MINUTE, afterMs: MINUTE }],
  judge(evidence, plane): Verdict | undefined {
    const { subject, count, episodes } = evidence;
    const isPassing = evidence.peakCount < SEVERAL_CHECKS && plane.end - evidence.end > 10 * MINUTE;
    const stuck = evidence.values("namespace");
    return {
      severity: isPassing || episodes.every((episode) => episode.instance.isRoutine(episode)) ? "notice" : "warning",
      title: `APIService ${subject} was unavailable: ${plural(count, evidence.isOnlyEchoes ? "call" : "check")} failed${because(evidence).replace(": ", ", as ")}`,
      details: [
        whyItFailed(evidence),
        stuck.length
          ? `It kept namespace ${listed(stuck)} from being deleted.`
          : "While it is down, discovery is incomplete, and deleting a namespace can hang.",
      ],
      advice: `Run \`kubectl get apiservice\`, and check the server behind it: ${evidence.cause === "timeout" ? "the route from the control plane to its pods" : whatToCheck(evidence)}. If it was uninstalled, delete its APIService.`,
      culprit:
        serviceRemover(evidence, plane) ??
        lastChange(evidence, plane, (object, verb) => object === `apiservices/${subject}` && verb !== "delete"),
    };
  },
};

export const kubeletUnreachable: Kind = {
  name: "kubelet-unreachable",
  help: {
    seen: "The server cannot reach a kubelet for `logs`, `exec` or `port-forward`. The subject is the node's address.",
    severity: "A warning",
  },
  depth: "call",
  gapMs: MINUTE,
  isCall: true,
  signatures: [
    {
      literal: ["/containerLogs/", "error dialing backend", ":10250/exec/", ":10250/portForward/", ":10250/attach/"],
      pattern: /^(?:.*?(?:https:\/\/|dial tcp |dialing )\[?(?<subject>[\w.:-]+?)\]?:10250\b)?/s,
      read: (text) => (callCauseIn(text) || /dialing backend|context canceled/.test(text) ? {} : undefined),
      unless: /context canceled/,
      samples: [
        'Get "https://10.0.0.23:10250/containerLogs/shop/cart/web": remote error: tls: internal error',
        "error dialing backend: dial tcp 10.0.0.23:10250: i/o timeout",
      ],
    },
    {
      literal: ["no serving certificate available for the kubelet", ": no certificate available"],
      cause: "certificate",
      isEcho: true,
      isInfo: true,
    },
  ],
  causedBy: [THROUGH_TUNNEL],
  judge(evidence): Verdict | undefined {
    const lacksCertificate = /tls: internal error|no (?:serving )?certificate available/.test(evidence.message);
    return {
      severity: "warning",
      title: `${evidence.subject ? `The kubelet at ${evidence.subject}` : "A kubelet"} could not be reached, for ${plural(evidence.count, "request")}${lacksCertificate ? ": it has no serving certificate" : because(evidence)}`,
      details: ["`kubectl logs`, `exec` and `port-forward` fail for its pods."],
      advice: lacksCertificate
        ? "Approve its pending request in `kubectl get csr`."
        : evidence.cause === "certificate"
          ? "Check --kubelet-certificate-authority, and that the kubelet's certificate names that address."
          : `Check the kubelet${optional(" at ", evidence.subject)}: ${whatToCheck(evidence)}.`,
    };
  },
};

export const tunnelDown: Kind = {
  name: "tunnel-down",
  help: {
    seen: "The tunnel to the cluster's network has no agent: konnectivity, or that of k3s and RKE2.",
    severity: "Critical; a warning for a few 502s",
  },
  depth: "dependency",
  gapMs: MINUTE,
  isOfAnyProgram: true,
  alsoFromCause: "tunnel",
  signatures: [
    { literal: ["No agent available", "failed to find Session for client"], isInfo: true },
    {
      literal: "proxy error from",
      pattern: /while dialing \S+ code 502/,
      samples: ["proxy error from 127.0.0.1:9345 while dialing 10.42.0.9:443, code 502: Bad Gateway"],
    },
  ],
  judge(evidence): Verdict | undefined {
    const { count, lastedMs, message } = evidence;
    const calls = plural(count, "call");
    const advice =
      "Check the tunnel's agents, and that each can reach every server, not just one behind a load balancer.";
    if (message.includes("proxy error from")) {
      return {
        severity: lastedMs >= MINUTE ? "critical" : "warning",
        title: `${calls} through the tunnel from the API server to the cluster failed${forSoLong(lastedMs)}: its proxy answered 502`,
        details: ["It answers so when it has no tunnel to the node, and also when nothing listens at the far end."],
        advice: `If only one address fails, check the pod or kubelet there. If all do: ${advice.replace("Check", "check")}`,
      };
    }
    return {
      severity: "critical",
      title: `The tunnel from the API server to the cluster was down${forSoLong(lastedMs)}: ${calls} failed`,
      details: ["Webhooks, aggregated APIs and kubelets are all reached through it."],
      advice,
    };
  },
};
