// How each kind of trouble, and each stage of a server's life, looks in a message. The first that matches counts.
// Quotes may be escaped, as newer releases wrap the old text in `err="…"`. Line numbers are never relied on.

export type Signature = {
  kind: string;
  /** May capture a `subject` and a `detail`. */
  message: RegExp;
  /** The source files that log it as information. Warnings and errors are tried wherever they come from. */
  files?: string;
};

/** Logged as a warning or an error by a healthy server, or only as the echo of another line. */
export const ROUTINE = "routine";

export const SIGNATURES: readonly Signature[] = [
  { kind: ROUTINE, message: /^Skipping API /, files: "genericapiserver" },
  {
    kind: "webhook-failure",
    message: /^Failed calling webhook, failing (?<detail>open|closed) (?<subject>[^\s:]+)/,
    files: "dispatcher",
  },
  { kind: "webhook-denied", message: /rejected by webhook \\?"(?<subject>[^"\\]+)/, files: "dispatcher" },
  { kind: "webhook-failure", message: /failed calling (?:admission )?webhook \\?"(?<subject>[^"\\]+)/ },
  { kind: "webhook-denied", message: /admission webhook \\*"(?<subject>[^"\\]+)\\*" denied/ },
  {
    kind: "etcd-down",
    message: /addrConn\.createTransport failed to connect/,
    files: "logging clientconn component",
  },
  {
    kind: "etcd-down",
    message: /retrying of unary invoker failed.*(?:connection refused|no route to host)|etcdserver: no leader/,
  },
  { kind: "conversion-failure", message: /conversion webhook for (?<detail>\S+ Kind=\w+)/, files: "reflector cacher" },
  {
    kind: "storage-unreadable",
    message:
      /unable to transform key \\*"(?:\/registry)?\/?(?:[\w-]+\.[\w.-]+\/){0,2}(?<subject>[\w-]+)|failed to decrypt|no matching prefix found|corrupt object|object not decodable/,
    files: "reflector cacher transformer",
  },
  {
    kind: "storage-unreadable",
    message: /ailed to list \*?(?<subject>[\w.]+): (?:couldn't get version\/kind|proto: |no kind |unable to decode)/,
    files: "reflector",
  },
  {
    kind: "apiservice-unavailable",
    message:
      /(?:loading OpenAPI spec for|Error updating APIService|failed to download) \\?"?(?<subject>v\d\w*\.[\w.-]*\w)/,
    files: "aggregator controller",
  },
  {
    kind: "apiservice-unavailable",
    message: /\b(?<subject>v\d\w*\.[\w.-]{1,253}) failed with: failing or missing response/,
  },
  {
    kind: "apiservice-unavailable",
    message: /^"changing APIService availability" name="(?<subject>[^"]+)".* newStatus="?False/,
    files: "available_controller remote_available_controller",
  },
  {
    kind: "auth-failure",
    message: /Unable to authenticate the request(?:" err="| due to an error: )?\[?(?<detail>[a-z][a-z ]{3,60})?/,
  },
  {
    kind: "tls-handshake",
    message: /http: TLS handshake error from \S+ (?:read tcp \S+ )?(?<detail>[^"\n]{1,80})/,
    files: " log secure_serving server",
  },
  {
    kind: ROUTINE,
    message: /imeout or abort while handling.*(?:watch=true|follow=true|\/(?:exec|attach|portforward)\b)/,
  },
  {
    kind: "timeout",
    message: /imeout or abort while handling|ost-timeout activity|unable to write a (?:fallback )?JSON response/,
  },
  {
    kind: "timeout",
    message:
      /not an metav1\.Status.*(?:deadline exceeded|timed out|context canceled|Handler timeout|stream closed|disconnected)/,
  },
  {
    kind: "not-ready",
    message: /(?:ready|health|live)z check failed|check failed: (?:ready|health|live)z/,
    files: "healthz",
  },
  { kind: "failed-start", message: /^"command failed" err=(?:"|<\s+)(?<detail>(?:[^"\\\n]|\\.){1,300})/ },
  { kind: "failed-start", message: /^Error: (?<detail>.{1,300})/ },
  {
    kind: "start",
    message:
      /^(?:Version: |"Starting(?: Kubernetes Scheduler)?" version="|"Kubelet version" kubeletVersion=")(?<detail>v\d[^\s"]*)/,
    files: "server controllermanager",
  },
  { kind: "verbosity", message: /^FLAG: --v="(?<detail>\d+)"/, files: "flags" },
  { kind: "serving", message: /^Serving securely on /, files: "secure_serving serve" },
  {
    kind: "stop",
    message:
      /^Shutting down kubernetes service endpoint reconciler|^"?\[graceful-termination\] shutdown event|^Stopped listening on /,
    files: "controller genericapiserver secure_serving",
  },
  {
    kind: ROUTINE,
    message: new RegExp(
      [
        "^Resetting endpoints for master service",
        'namespaces \\\\?"kube-system\\\\?" not found',
        "Found stale data, removed previous endpoints",
        "Unable to remove old endpoints from kubernetes service",
        "^no RequestInfo found in the context",
        "^error resolving \\S+/",
        "failed with: Operation cannot be fulfilled",
        "is not allocated; repairing",
        "^Terminating all watchers from cacher",
        "unable to encode watch object.*(?:stream closed|client disconnected|broken pipe)",
        "required revision has been compacted",
      ].join("|"),
    ),
  },
];

/** Why a call over the network failed. */
export const CAUSES: readonly (readonly [RegExp, string])[] = [
  [/connection refused/, "refused"],
  [/x509:|tls: /, "certificate"],
  [/no endpoints available|EndpointsNotFound|MissingEndpoints/, "no-endpoints"],
  [/service \\*"[^"]+" not found|ServiceNotFound/, "no-service"],
  [/no such host/, "dns"],
  [/no route to host|network is unreachable|operation not permitted/, "unreachable"],
  [/deadline exceeded|i\/o timeout|Client\.Timeout|handshake timeout/, "timeout"],
  [/connection reset|EOF/, "reset"],
];
