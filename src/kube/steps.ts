// Where the time of a trace's step or span went. A step's name marks its end: `About to X` is what came before X.
import { Lasting } from "../util/recent.ts";

/** The server traces whatever takes longer than this. */
export const TRACED_MS = 500;

/** Items overlap, and a moment goes to the first of these that covers it: a webhook runs inside a storage span. */
export const WAITS = ["webhook", "encryption", "etcd", "admission", "watch-cache", "http", "storage"] as const;
/** `storage` is a call into the storage layer, which is etcd's time unless something else explains it. */
export type Wait = (typeof WAITS)[number];

const NAMES: readonly (readonly [RegExp, Wait])[] = [
  [/^Call (?:mutating|validating) webhook|^Request completed/, "webhook"],
  [/^TransformToStorage|DEK|ncrypt/, "encryption"],
  [/^Txn call|^Transaction committed|value restored|^(?:List|GetToList).* etcd3/, "etcd"],
  [/^About to (?:Encode|store object)|^Transaction prepared/, "admission"],
  [
    /^cacher|^watchCache|^Ready|^Listed items from cache|^Filtered items|^Resized result|^Reflector|^DeltaFIFO/,
    "watch-cache",
  ],
  [/^limitedReadBody|^About to convert|^Recorded the audit event|^Conversion done|^[Dd]ecode|^Encode/, "http"],
  [/^Writing http|^Transformed response|^Self-link|^About to start writing|^Write call|^SerializeObject/, "http"],
  [
    /etcd3|^About to write a response|^Listing from storage|database|^About to (?:apply patch|check admission)/,
    "storage",
  ],
];

const remembered = new Lasting<number>();

function rankNamed(name: string): number {
  const wait = NAMES.find(([pattern]) => pattern.test(name))?.[1];
  return wait ? WAITS.indexOf(wait) : WAITS.length;
}

/** The place of an item's wait in `WAITS`, or their number if it has none. */
export function waitRankOf(name: string, fieldText: string): number {
  // With no resource version to serve from, the cache passes a read on to etcd.
  if (name === "cacher.Get" && fieldText.endsWith("resource-version:")) return WAITS.indexOf("etcd");
  return remembered.get(name, rankNamed);
}

/** The audit annotations under `apiserver.latency.k8s.io/`, on requests slower than 500 ms. */
export const AUDITED_WAITS: Readonly<Record<string, Wait | "decoding" | "apf" | "authn" | "authz">> = {
  etcd: "etcd",
  "mutating-webhook": "webhook",
  "validating-webhook": "webhook",
  "decode-response-object": "decoding",
  "transform-response-object": "http",
  "serialize-response-object": "http",
  "response-write": "http",
  "apf-queue-wait": "apf",
  authentication: "authn",
  authorization: "authz",
};
