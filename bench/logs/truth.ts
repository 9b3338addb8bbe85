// The right answers about a log, worked out from what the generator meant and with none of kaplore's code.

import { DURING_FIRST_STALL } from "./entries.ts";
import type { Entry } from "./entry.ts";

const MOMENT = Date.parse(`${DURING_FIRST_STALL}Z`) * 1000;

/** What each query of the benchmark means. `text` is the whole event, in lower case. */
const QUERIES = {
  webhook: (text) => text.includes("webhook"),
  prometheus: (text) => text.includes("prometheus"),
  crdfinalizer: (text) => text.includes("crdfinalizer"),
  '"connection refused"': (text) => text.includes("connection refused"),
  're:"failing (open|closed)"': (text) => /failing (open|closed)/.test(text),
  "webhook OR severity:error": (text, { message }) => text.includes("webhook") || message.severity === "error",
  "-webhook": (text) => !text.includes("webhook"),
  "severity:error": (_, { message }) => message.severity === "error",
  "ns:shop-*": (_, { message }) => message.namespace?.startsWith("shop-") === true,
  "source:alloc.go:*": (_, { message }) => message.source.startsWith("alloc.go:"),
  "verb:PATCH": (_, { message }) => message.request?.verb === "PATCH",
  "plName=system": (_, { message }) => message.fields?.plName === "system",
  "is:trace": (_, { message }) => message.isTrace === true,
  "took>1s": (_, { message }) => (message.request?.tookMs ?? 0) > 1000,
  [`since:${DURING_FIRST_STALL}` as const]: (_, { at }) => at >= MOMENT,
  [`during:${DURING_FIRST_STALL}` as const]: (_, { at, message }) =>
    at >= MOMENT && at - (message.request?.tookMs ?? 0) * 1000 <= MOMENT,
} satisfies Record<string, (text: string, entry: Entry) => boolean>;

const QUERY_LIST = Object.entries(QUERIES);

export type Query = keyof typeof QUERIES;
export type Counts = Record<string, number>;

export type Truth = {
  events: number;
  lines: number;
  slowestMs: number;
  severities: Counts;
  /** Leaves out the events that have no namespace. */
  namespaces: Counts;
  failedWebhooks: Counts;
  /** Of requests. The user is the name of the agent. */
  users: Counts;
  /** By query; a query that matches nothing is absent. */
  matches: Counts;
  /** The lines of klog text that those matches have. */
  matchedLines: Counts;
};

export const emptyTruth = (): Truth => ({
  events: 0,
  lines: 0,
  slowestMs: 0,
  severities: {},
  namespaces: {},
  failedWebhooks: {},
  users: {},
  matches: {},
  matchedLines: {},
});

function add(counts: Counts, key: string | undefined, amount = 1): void {
  if (key !== undefined) counts[key] = (counts[key] ?? 0) + amount;
}

export function countLines(text: string | Buffer): number {
  let lines = 0;
  for (let at = text.indexOf("\n"); at !== -1; at = text.indexOf("\n", at + 1)) lines++;
  return lines;
}

export function tally(truth: Truth, entry: Entry, klog: string): void {
  const { message } = entry;
  truth.events++;
  truth.slowestMs = Math.max(truth.slowestMs, message.request?.tookMs ?? 0);
  add(truth.severities, message.severity);
  add(truth.namespaces, message.namespace);
  add(truth.failedWebhooks, message.failedWebhook);
  add(truth.users, message.request?.agent.split("/")[0]);
  const text = klog.toLowerCase();
  const lines = countLines(klog) + 1;
  for (const [query, matches] of QUERY_LIST) {
    if (!matches(text, entry)) continue;
    add(truth.matches, query);
    add(truth.matchedLines, query, lines);
  }
}
