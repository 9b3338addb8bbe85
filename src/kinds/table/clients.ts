// What the controller manager, the scheduler and the kubelet find when they call the API server.

import { API_SERVER, hasApiServer } from "../../kube/programs.ts";
import { MINUTE, SECOND } from "../../util/time.ts";
import { plural } from "../../util/units.ts";
import { because, callCauseIn, whyItFailed, wordsOfCause } from "../calls.ts";
import type { Kind, Verdict } from "../kind.ts";
import { etcdHoldsUp, inOneInstance, onlyIf, SERVER_OUTAGE } from "../mechanisms.ts";
import { annotationOf, clientOf, isBuiltIn } from "../requests.ts";
import type { Observation } from "../symptom.ts";
import { forSoLong, listed, optional, times } from "../wording.ts";
import { RENEWAL_MS } from "./leases.ts";

const LASTING_MS = 30 * SECOND;

const UNREACHABLE_ADVICE: Record<string, string> = {
  certificate: "Compare the CA in the client's kubeconfig with the server's: it is often left from an earlier cluster.",
  dns: "Check the server's name in the client's kubeconfig, and DNS on the client's host.",
};

export const apiserverUnreachable: Kind = {
  name: "apiserver-unreachable",
  help: {
    seen: "A client's calls to the API server fail. One for each address, which is the subject, and cause.",
    severity: "A warning once it lasts 30 s",
  },
  depth: "symptom",
  // A client backs off for up to this long.
  gapMs: MINUTE,
  splitBy: ({ symptom }) => symptom.cause,
  wordsOf: wordsOfCause,
  signatures: [
    {
      literal: [
        "/api/v1",
        "/apis/apps",
        ".k8s.io/v",
        "/apis/batch",
        "/apis/policy",
        "/apis/autoscaling",
        "/apis/extensions",
        "/healthz",
        "/api?timeout",
        "/version",
      ],
      pattern:
        /(?:Get|Post|Put|Patch|Delete) "?https?:\/\/(?<subject>[^/\s"]+)\/(?:apis?\b|(?:healthz|version)\?timeout)/,
      read(text): Observation | undefined {
        const cause = callCauseIn(text);
        return cause ? { cause } : undefined;
      },
      samples: [
        'failed to list *v1.Service: Get "https://10.0.0.1:6443/api/v1/services?limit=500": dial tcp 10.0.0.1:6443: connect: connection refused',
      ],
    },
    {
      literal: [
        "unable to return a response in the time allotted",
        "client rate limiter Wait returned an error",
        "Wait(n=1) would exceed context deadline",
      ],
      unless: /context canceled/,
      cause: "timeout",
      isEcho: true,
    },
    {
      // The server's own timeout names no URL.
      literal: [
        "error retrieving resource lock",
        "Error retrieving lease lock",
        "Failed to update lock",
        "Failed to update lease",
      ],
      pattern: /deadline exceeded|request did not complete/,
      cause: "timeout",
      isEcho: true,
      samples: ["Failed to update lock: rpc error: code = Unknown desc = context deadline exceeded"],
    },
    { literal: "http2: client connection lost", cause: "reset", isEcho: true },
  ],
  // The server's own calls to itself fail whenever it is starting, stopping or stalled, which shows in other ways.
  select: (episodes) =>
    episodes.filter(({ instance, start, end }) => instance.program !== API_SERVER || end - start >= LASTING_MS),
  partOf: {
    mechanisms: [
      {
        kinds: ["leader-lost"],
        when: (calls, lost) => calls.longestMs < LASTING_MS && inOneInstance(calls, lost),
        beforeMs: RENEWAL_MS,
      },
    ],
  },
  causedBy: [
    {
      kinds: ["certificate-expired"],
      when: ({ cause }, { subject }) => cause === "certificate" && subject === "apiserver",
    },
    onlyIf(SERVER_OUTAGE, ({ cause }) => cause !== "certificate" && cause !== "dns"),
    {
      kinds: ["resource-exhausted"],
      when: (_, { subject }) => subject !== undefined && hasApiServer(subject),
      afterMs: LASTING_MS,
    },
    onlyIf(etcdHoldsUp(RENEWAL_MS), ({ cause }) => cause === "timeout"),
  ],
  judge(evidence): Verdict | undefined {
    const { subject, cause = "", count, longestMs, lastedMs, message } = evidence;
    return {
      severity: longestMs >= LASTING_MS ? "warning" : "notice",
      title: `${evidence.who("A client")} could not reach the API server${optional(" at ", subject)}${forSoLong(lastedMs)}${because(evidence)}`,
      details: [`${plural(count, "call")} failed.`, evidence.causes.length > 1 && whyItFailed(evidence)],
      advice: evidence.causedBy
        ? "Mend the cause above."
        : message.includes("use of closed network connection") && evidence.isOngoing
          ? "Restart the client: it keeps using a connection that is dead."
          : (UNREACHABLE_ADVICE[cause] ??
            "Check that the API server was running at those times, and then any load balancer in front of it."),
    };
  },
};

export const apiMissing: Kind = {
  name: "api-missing",
  help: {
    seen: "A client watches a type, the subject, that the server does not serve.",
    severity: "A warning once it lasts a minute",
  },
  depth: "call",
  gapMs: 2 * MINUTE,
  signatures: [
    {
      literal: "the server could not find the requested resource",
      pattern:
        /(?:ailed to (?:list|watch) |type=")(?<subject>\*?\w+\.\w+(?![\w./-])|[\w.-]+\/v\w+, (?:Kind|Resource)=\w+)/,
      unless: /PartialObjectMetadata|unstructured\.Unstructured/,
      samples: [
        "Failed to watch *v1beta1.CSIStorageCapacity: failed to list *v1beta1.CSIStorageCapacity: the server could not find the requested resource",
      ],
    },
  ],
  lookAlikes: ["Failed to watch *v1.PartialObjectMetadata: the server could not find the requested resource"],
  judge: (evidence) => ({
    severity: evidence.longestMs >= MINUTE ? "warning" : "notice",
    title: `${evidence.who("A client")} watches ${evidence.subject}, which the API server does not serve`,
    details: ["If it needs that type as it starts, it does no work at all."],
    advice: "Compare the client's version with the server's, and check --runtime-config, or that the CRD is installed.",
  }),
};

export const deprecatedApi: Kind = {
  name: "deprecated-api",
  help: {
    seen: "A client calls a deprecated API. Kubernetes' own calls in an audit log do not count.",
    severity: "A notice",
  },
  depth: "symptom",
  gapMs: 10 * MINUTE,
  isNeverRoutine: true,
  signatures: [
    {
      literal: "is deprecated in v",
      pattern:
        /(?<version>[\w./-]*v\d\w*) (?<subject>[A-Z]\w+) is deprecated in v[\d.]+\+?(?:, unavailable in v(?<status>[\d.]*\d))?/,
      isInfo: true,
      samples: ["batch/v1beta1 CronJob is deprecated in v1.21+, unavailable in v1.25+; use batch/v1 CronJob"],
    },
  ],
  fromRequest(event): Observation | undefined {
    const client = annotationOf(event, "k8s.io/deprecated") === "true" ? clientOf(event) : undefined;
    if (!client || isBuiltIn(client)) return undefined;
    const version = /^\/api(?:s\/([^/]+\/[^/?]+)|\/(v1))/.exec(event.request?.url ?? "");
    return {
      subject: event.target.resource,
      details: { client, version: version?.[1] ?? version?.[2], status: annotationOf(event, "k8s.io/removed-release") },
    };
  },
  judge(evidence): Verdict | undefined {
    const [release] = evidence.values("status").sort();
    return {
      severity: "notice",
      title: `${listed(evidence.values("client")) || evidence.who("A client")} used ${optional("", evidence.values("version")[0], " ")}${evidence.subject} ${times(evidence.count)}, which is deprecated${optional(" and goes in ", release)}`,
      advice: `Move each caller to the newer API${optional(" before upgrading to ", release)}.`,
    };
  },
};
