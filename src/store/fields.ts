// Every field that a query can name. The grammar, the panes, completion, `--count-by`, `top` and the table in
// docs/queries.md all follow from this one.
import { SEVERITIES } from "../decode/format.ts";
import { type MessageCache, symptomOf } from "../kinds/examine.ts";
import { agentName, groupOf } from "../kube/urls.ts";
import type { ParsedEvent } from "../parse/parsed-event.ts";
import { templateOf } from "../parse/template.ts";
import { asObject, asText } from "../util/json.ts";
import type { Instance } from "./instances.ts";

/** Where an event came from, which its own text does not say. */
export type Provenance = Instance & { input: string; origin: string | null };

export type FieldEntry = {
  /** Panes write the first of these in place of the name. */
  aliases?: readonly string[];
  /** Markdown. */
  help: string;
  /** Every value that it can have. A query may give the start of one, and any other is refused. */
  choices?: readonly string[];
  /** The other names by which a query finds a value. */
  otherNames?(value: string): readonly string[];
  /** Values that a query also finds under another value's name. */
  narrower?: Readonly<Record<string, string>>;
  /** The short form, by which requests are grouped. */
  show?(value: string): string;
  isCaseSensitive?: true;
  /** It can be compared, as in `code>=400`. */
  isNumber?: true;
  /** Nearly every event has a value of its own, so the values are not worth listing. */
  isUnique?: true;
  /** A log, read as `a.log`, and the value of its last event. A test runs them. */
  samples: readonly (readonly [log: string, value: string | null])[];
} & (
  | { /** Runs in a job, on text read as Latin-1. */ read(event: ParsedEvent, cache: MessageCache): string | undefined }
  | { /** Looked up at each use, as it can change while a log loads. */ provenance: keyof Provenance }
);

const WARNING = 'W0304 10:15:02.000000       1 dispatcher.go:210] Failed calling webhook, failing open guard.io: x="1"';
const LINE =
  'I0304 10:15:02.000000       1 httplog.go:132] "HTTP" verb="DELETE" URI="/api/v1/namespaces/shop/pods" ' +
  'latency="2ms" userAgent="kubectl/v1.34.3 (linux/amd64)" audit-ID="0a1b" srcIP="10.0.0.7:5150" resp=429';
const AUDIT =
  '{"kind":"Event","apiVersion":"audit.k8s.io/v1","auditID":"0a1c","stage":"ResponseComplete","verb":"update",' +
  '"requestURI":"/apis/apps/v1/namespaces/shop/deployments/cart/scale","user":{"username":"ren\\u00e9e"},' +
  '"impersonatedUser":{"username":"carol"},"responseStatus":{"code":503}}';
const FAILED_CALL =
  "W0304 10:15:02.000000       1 dispatcher.go:217] Failed calling webhook, failing closed guard.io: failed calling " +
  'webhook "guard.io": failed to call webhook: Post "https://guard.policy.svc:443/": connection refused';
const PREFIXED = `[pod/kube-apiserver-cp1/kube-apiserver] ${WARNING}`;

const VERB_NAMES: Record<string, readonly string[]> = { POST: ["create"], PUT: ["update"] };

const TABLE = {
  severity: {
    help: "`info`, `warning`, `error` or `fatal`, or the start of one. An audit record is an error from status 500, and a warning at 401, 403 and 429.",
    read: (event) => event.record.severity,
    choices: SEVERITIES,
    samples: [
      [WARNING, "warning"],
      [AUDIT, "error"],
    ],
  },
  component: {
    help: "The subsystem, such as `etcd`, `admission` or `quota`; otherwise the source file's stem. A trace belongs to the subsystem in which it spent its time.",
    read: (event) => event.component,
    samples: [[WARNING, "admission"]],
  },
  namespace: {
    aliases: ["ns"],
    help: "The one acted on, taken from a URL, a storage key or a `namespace/name` reference; failing that, the one of a Service that is called.",
    read: (event) => event.namespace,
    samples: [
      [LINE, "shop"],
      [WARNING, null],
    ],
  },
  source: {
    help: "`dispatcher.go:210`, or just `dispatcher.go`.",
    read: (event) => event.record.source,
    otherNames: (source) => {
      const base = source.slice(source.lastIndexOf("/") + 1);
      return [base, base.split(":")[0], source.split(":")[0]];
    },
    samples: [[WARNING, "dispatcher.go:210"]],
  },
  program: {
    help: "The program that wrote it, such as `kube-apiserver` or `etcd`.",
    provenance: "program",
    samples: [[PREFIXED, "kube-apiserver"]],
  },
  host: {
    help: "The host on which that program ran, where a path, a pod's name or a wrapper tells.",
    provenance: "host",
    samples: [
      [PREFIXED, "cp1"],
      [WARNING, null],
    ],
  },
  input: { help: "The file or stream.", provenance: "input", samples: [[WARNING, "a.log"]] },
  origin: {
    help: "The pod, or host and unit, that a wrapper names.",
    provenance: "origin",
    samples: [[`Mar 04 10:15:02 cp1 k3s[812]: ${WARNING}`, "cp1/k3s"]],
  },
  verb: {
    help: "`GET`, `LIST`, `WATCH`, `POST` or `create`, `PUT` or `update`, `PATCH`, `APPLY`, `DELETE`, `DELETECOLLECTION` or `CONNECT`. `PATCH` also finds `APPLY`, and `DELETE` finds `DELETECOLLECTION`.",
    read: (event) =>
      event.verb === "DELETE" && event.target.resource && !event.target.name ? "DELETECOLLECTION" : event.verb,
    otherNames: (verb) => (Object.hasOwn(VERB_NAMES, verb) ? VERB_NAMES[verb] : []),
    narrower: { APPLY: "PATCH", DELETECOLLECTION: "DELETE" },
    samples: [
      [AUDIT, "PUT"],
      [LINE, "DELETECOLLECTION"],
    ],
  },
  group: {
    help: "A request's API group, such as `apps`. That of `/api/v1` is `core`.",
    read: ({ request }) => request && groupOf(request.url),
    samples: [
      [AUDIT, "apps"],
      [LINE, "core"],
    ],
  },
  resource: { help: "`pods`.", read: (event) => event.target.resource, samples: [[AUDIT, "deployments"]] },
  subresource: { help: "`scale`, `exec`.", read: (event) => event.target.subresource, samples: [[AUDIT, "scale"]] },
  name: {
    help: "The name of a request's object.",
    // A name that the server makes up is only in its answer.
    read: ({ target, verb, audit }) =>
      target.name ?? (verb === "POST" ? asText(asObject(asObject(audit?.responseObject).metadata).name) : undefined),
    samples: [
      [AUDIT, "cart"],
      [LINE, null],
    ],
  },
  user: {
    help: "Who made a request. Only audit records name the user.",
    read: ({ audit }) => audit?.user,
    samples: [[AUDIT, "renée"]],
  },
  as: {
    help: "The user whom they impersonated.",
    read: ({ audit }) => audit?.impersonatedUser,
    samples: [[AUDIT, "carol"]],
  },
  agent: {
    help: "The user agent, whole or as `kubectl`.",
    read: (event) => event.request?.userAgent,
    otherNames: (agent) => [agentName(agent), agent.split(" ")[0]],
    show: agentName,
    samples: [[LINE, "kubectl/v1.34.3 (linux/amd64)"]],
  },
  client: { help: "The client's address.", read: (event) => event.request?.client, samples: [[LINE, "10.0.0.7"]] },
  code: {
    help: "A request's status: `429`, `5xx`.",
    read: (event) => event.request?.code?.toString(),
    otherNames: (code) => [`${code[0]}xx`],
    isNumber: true,
    samples: [[LINE, "429"]],
  },
  stage: {
    help: "An audit record's stage: `RequestReceived`, `ResponseStarted`, `ResponseComplete` or `Panic`.",
    read: ({ audit }) => audit?.stage,
    samples: [[AUDIT, "ResponseComplete"]],
  },
  audit: {
    help: "An audit id. It finds a request's trace, request line and audit records.",
    read: (event) => event.request?.auditId,
    isUnique: true,
    samples: [[LINE, "0a1b"]],
  },
  pattern: {
    help: "A row of the Patterns view. `…` stands for a value that was left out.",
    read: (event, cache) => templateOf(event, cache.templates),
    isCaseSensitive: true,
    samples: [[LINE, "HTTP DELETE … 429"]],
  },
  symptom: {
    help: "What the event is evidence of: a [finding's](findings.md) kind, or `kind/subject`.",
    read: (event, cache) => symptomOf(event, cache)?.name,
    otherNames: (symptom) => [symptom.split("/")[0]],
    samples: [
      [FAILED_CALL, "webhook-failure/guard.io"],
      [LINE.replace("429", "200"), null],
    ],
  },
} satisfies Record<string, FieldEntry>;

export type Field = keyof typeof TABLE;
/** A field that is read from an event's text, and so has a column. */
export type TextField = { [Name in Field]: (typeof TABLE)[Name] extends { read: unknown } ? Name : never }[Field];

export const FIELD_TABLE: Readonly<Record<Field, FieldEntry>> = TABLE;
export const FIELDS = Object.keys(TABLE) as readonly Field[];

export const isField = (name: string): name is Field => Object.hasOwn(TABLE, name);

export const fieldNamed = (name: string): Field | undefined =>
  FIELDS.find((field) => field === name || FIELD_TABLE[field].aliases?.includes(name));

const PROVENANCES = new Map<string, keyof Provenance>(
  Object.entries(FIELD_TABLE).flatMap(([field, entry]) =>
    "provenance" in entry ? [[field, entry.provenance] as const] : [],
  ),
);

export const provenanceOf = (name: string): keyof Provenance | undefined => PROVENANCES.get(name);

/** A record's own structured key, such as `key:pod`. One name stands for them all, so that columns stay a plain record. */
export type KeyColumn = "key:*";
/** Anything by which events can be grouped. */
export type Dimension = Field | KeyColumn;

export const dimensionNamed = (name: string): Dimension =>
  fieldNamed(name.toLowerCase()) ?? (`key:${name}` as KeyColumn);

export const dimensionName = (dimension: Dimension): string => dimension.replace(/^key:/, "");
