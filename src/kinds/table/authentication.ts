// Requests whose sender cannot be identified.
import { MINUTE } from "../../util/time.ts";
import { plural } from "../../util/units.ts";
import { because, whatToCheck } from "../calls.ts";
import { detailOf } from "../episode.ts";
import type { Kind, Verdict } from "../kind.ts";
import { abridged, gist, listed, optional, times } from "../wording.ts";

export const authProviderFailure: Kind = {
  name: "auth-provider-failure",
  help: {
    seen: "The OIDC issuer, or an authentication or authorization webhook, cannot be used. The subject is its host.",
    severity: "Critical if it lasts a minute, else a warning",
  },
  depth: "dependency",
  gapMs: MINUTE,
  isCall: true,
  signatures: [
    {
      literal: ["oidc authenticator: initializing plugin", "oidc: get keys failed", "fetching keys oidc"],
      read: (text) => ({ subject: /https?:\/\/([^/\s":]+)/.exec(text)?.[1], details: { mark: "oidc" } }),
      samples: [
        'oidc authenticator: initializing plugin: Get "https://sso.example.com/.well-known/openid-configuration": EOF',
      ],
    },
    { literal: "oidc: authenticator not initialized", isEcho: true, details: { mark: "oidc" } },
    {
      literal: ["Failed to make webhook authenticator request", "Failed to make webhook authorizer request"],
      // A kubelet or a controller asks the API server in this way.
      pattern: /^(?!.*\/apis\/auth\w+\.k8s\.io\/)(?:.*?https?:\/\/(?<subject>[^/\s":]+))?/s,
      unless: /context canceled/,
      samples: [
        'Failed to make webhook authenticator request: Post "https://auth.example.com/token": context deadline exceeded',
      ],
    },
  ],
  judge: (evidence) => ({
    severity: evidence.longestMs >= MINUTE ? "critical" : "warning",
    title: `The ${evidence.has("oidc") ? "OIDC issuer" : "authentication or authorization webhook"}${optional(" ", evidence.subject)} could not be used${because(evidence) || `: ${gist(evidence.message).replace(/^.*initializing plugin: |:$/g, "")}`}`,
    details: ["Requests that depend on it are refused meanwhile. It is not an admission webhook."],
    advice: evidence.has("oidc")
      ? "Fetch the issuer's /.well-known/openid-configuration from the server's host; check --oidc-ca-file, and the issuer's exact spelling."
      : `Call it from the server's host, and check ${whatToCheck(evidence)}.`,
  }),
};

/** `invalid bearer token` only opens a list of every authenticator's complaint. */
const AUTH_CAUSES: readonly { name: string; pattern: RegExp; what: string; advice: string }[] = [
  {
    name: "oidc",
    pattern: /oidc: |email not verified|parse claim|required claim/,
    what: "an OIDC token was not accepted",
    advice: "Compare the token's audience and claims with --oidc-client-id and the other OIDC settings.",
  },
  {
    name: "token-expired",
    pattern: /token (?:has|is) expired/i,
    what: "a service account token had expired",
    advice: "Restart the pod that does not reload its token; it is often a network plug-in.",
  },
  {
    name: "token-invalidated",
    pattern:
      /token has been invalidated|UID \(\S+\) does not match|(?:pods|serviceaccounts|secrets) "[^"]+" not found/i,
    what: "a token's pod, Secret or account was gone",
    advice: "Recreate the client that holds the token.",
  },
  {
    name: "signing-key",
    pattern: /error in cryptographic primitive|no keys found/,
    what: "a token was not signed by this server's key",
    advice:
      "Compare sa.key and sa.pub across the servers. If they agree, the token is another cluster's, or older than the key.",
  },
  {
    name: "audience",
    pattern: /is invalid for the target audiences/,
    what: "a token was meant for another audience",
    advice: "Compare the token's audience with --api-audiences and --service-account-issuer.",
  },
  {
    name: "certificate",
    pattern: /x509: |is not in the allowed list/,
    what: "a client certificate was not trusted",
    advice: "Look for a client whose certificate is from an earlier CA, and check the front-proxy flags.",
  },
];

/** A few are tokens of pods that have just been deleted. */
const MANY_FAILURES = 10;

export const authFailure: Kind = {
  name: "auth-failure",
  help: {
    seen: `A request could not be authenticated, or got 401. One for each \`cause\`: ${AUTH_CAUSES.map(({ name }) => `\`${name}\``).join(", ")}.`,
    severity: "A warning from 10 in an hour, or if the control plane itself is refused",
  },
  depth: "symptom",
  splitBy: ({ symptom }) => symptom.cause,
  wordsOf: ({ cause }) => AUTH_CAUSES.find(({ name }) => name === cause)?.pattern,
  signatures: [
    {
      literal: "Unable to authenticate the request",
      // A kubelet asks the API server about each token, and may not reach it.
      pattern: /^(?!.*\/tokenreviews\b)/,
      unless: /context canceled\]?"?\s*$/,
      read: (text) => ({
        cause: AUTH_CAUSES.find(({ pattern }) => pattern.test(text))?.name,
        details: {
          reason: /(?:" err="| due to an error: )\[?(?:invalid bearer token, )?([^\n]{3,140}?)\]?"?\s*$/.exec(
            text,
          )?.[1],
        },
      }),
      samples: ['"Unable to authenticate the request" err="[invalid bearer token, service account token has expired]"'],
    },
    {
      literal: ["Unauthorized", "the server has asked for the client to provide credentials"],
      pattern: /(?:: |err=")Unauthorized(?:"|,|$)|provide credentials/,
      isEcho: true,
      details: { mark: "client" },
      samples: ["error retrieving resource lock kube-system/kube-scheduler: Unauthorized"],
    },
  ],
  lookAlikes: ['"Unable to authenticate the request" err="[invalid bearer token, context canceled]"'],
  fromRequest: ({ request }) =>
    request?.code === 401
      ? { isEcho: true, details: { agent: `${request.client ?? ""} ${request.userAgent ?? ""}` } }
      : undefined,
  causedBy: [
    {
      kinds: ["certificate-expired"],
      when: (effect, cause) => (cause.subject === "client" || cause.subject === "kubelet") && effect.isOnlyEchoes,
    },
    {
      kinds: ["clock-skew"],
      when: (effect, skew) => (effect.isOnlyEchoes && !skew.values("id").length) || effect.cause === "token-expired",
    },
    { kinds: ["auth-provider-failure"], when: ({ cause }) => !cause || cause === "oidc" },
  ],
  judge(evidence): Verdict | undefined {
    const { count, parts } = evidence;
    const complaints = parts.filter((part) => detailOf(part, "mark") === "client");
    const isOnlyComplaints = complaints.length === parts.length;
    const known = AUTH_CAUSES.find(({ name }) => name === evidence.cause);
    const [reasons, callers] = [evidence.values("reason"), evidence.values("agent")];
    const clients = [...new Set(complaints.flatMap(({ instance }) => instance.label || []))];
    return {
      severity: evidence.peakCount >= MANY_FAILURES || (isOnlyComplaints && count > 1) ? "warning" : "notice",
      title: isOnlyComplaints
        ? `${evidence.who("A client")} was refused as Unauthorized ${times(count)}`
        : `${plural(count, "request")} could not be authenticated${optional(": ", known?.what ?? reasons[0])}`,
      details: [
        known && reasons.length && `The server's words: ${abridged(reasons[0])}.`,
        callers.length && `Callers: ${listed(callers.map((caller) => caller.trim().replace(/ \(.*/, "")))}.`,
        !isOnlyComplaints && clients.length && `Meanwhile ${listed(clients)} logged being refused.`,
      ],
      advice:
        known?.advice ??
        (evidence.causedBy
          ? "Mend the cause above, and restart the client if it does not recover."
          : isOnlyComplaints
            ? "Check its kubeconfig for an expired certificate or token. The API server logs the reason for each refusal."
            : `${callers.length ? "Check that caller" : "Find the caller with `code:401` in the audit log or a -v=3 log, and check it"} for a stale token or certificate.`),
    };
  },
};
