// Small logs, and the engine run on them in this process.
import { diagnose } from "../../src/analysis/findings/diagnose.ts";
import { parseQuery } from "../../src/query/grammar.ts";
import { Selection } from "../../src/query/selection.ts";
import { readEvent } from "../../src/store/read-event.ts";
import { Store } from "../../src/store/store.ts";

/** `when` is a clock, or `MMDD clock`. */
export function klog(when: string, message: string, { letter = "I", source = "server.go:10" } = {}) {
  const [day, clock] = when.includes(" ") ? when.split(" ") : ["0304", when];
  const [whole, fraction = ""] = clock.split(".");
  return `${letter}${day} ${whole}.${fraction.padEnd(6, "0")}       1 ${source}] ${message}\n`;
}

export const clockAt = (seconds: number) => new Date(36_000_000 + seconds * 1000).toISOString().slice(11, 23);

/** A request that ended `seconds` after 10:00, having spent all its time in one step. */
export function slowRequest(
  seconds: number,
  ms: number,
  {
    url = "/api/v1/namespaces/shop/pods/cart",
    step = "Txn call completed",
    agent = "shopctl/v2",
    id = `id-${seconds}-${ms}`,
  } = {},
) {
  const lines = [
    `"Update" audit-id:${id},client:10.0.0.7,url:${url},user-agent:${agent},verb:PUT (04-Mar-2026 ${clockAt(seconds - ms / 1000)}) (total time: ${ms}ms):`,
    `---"${step}" ${ms}ms (${clockAt(seconds)})`,
    `[${ms}ms] [${ms}ms] END`,
  ];
  return klog(clockAt(seconds), lines.map((line) => `Trace[7]: ${line}`).join("\n"), { source: "trace.go:236" });
}

export const requestLine = (seconds: number, verb: string, url: string, latency: string, code: number, id = "x") =>
  klog(
    clockAt(seconds),
    `"HTTP" verb="${verb}" URI="${url}" latency="${latency}" userAgent="shopctl/v2 (linux/amd64)" audit-ID="${id}" srcIP="[::1]:5150" resp=${code}`,
    { source: "httplog.go:132" },
  );

export const auditRecord = (id: string, from: number, to: number, more = {}) =>
  `${JSON.stringify({
    kind: "Event",
    apiVersion: "audit.k8s.io/v1",
    auditID: id,
    stage: "ResponseComplete",
    requestURI: "/api/v1/namespaces/shop/pods/cart",
    verb: "update",
    user: { username: "deployer" },
    sourceIPs: ["10.0.0.7"],
    responseStatus: { code: 200 },
    requestReceivedTimestamp: `2026-03-04T${clockAt(from)}Z`,
    stageTimestamp: `2026-03-04T${clockAt(to)}Z`,
    ...more,
  })}\n`;

export const storeOn = (sources, options = {}) =>
  new Store({ initial: sources, later: (async function* () {})(), notes: [], losses: [], close() {} }, options);

export async function storeOf(texts: string | string[], { modified = Date.UTC(2026, 5, 1), ...options } = {}) {
  const sources = [texts].flat().map((text, index) => ({
    name: `${"abc"[index]}.log`,
    location: `${"abc"[index]}.log`,
    modified,
    async *read() {
      yield { type: "bytes", bytes: Buffer.from(text) };
    },
  }));
  const store = storeOn(sources, options);
  await store.until(() => store.ended);
  if (store.error) throw store.error;
  return store;
}

export async function select(store, query = "", options = {}) {
  const selection = new Selection(store, parseQuery(query, { fuzzy: false }), { facets: ["component"], ...options });
  await selection.until(() => selection.settled);
  return selection;
}

export const eventsIn = (selection, walk = {}) => Array.from(selection.walk(walk), (ref) => readEvent(ref).event);

export const eventsOf = async (texts: string | string[], query = "", options = {}) =>
  eventsIn(await select(await storeOf(texts, options), query));

export const eventOf = async (text: string, options = {}) => (await eventsOf(text, "", options))[0];

export const diagnosisOf = async (texts: string | string[], query = "") =>
  diagnose(await select(await storeOf(texts), query)).result();
