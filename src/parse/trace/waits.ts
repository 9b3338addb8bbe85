// What a slow request, or any other trace, spent most of its time waiting for.
import { AUDITED_WAITS, WAITS, type Wait, waitOf } from "../../kube/steps.ts";
import { readDuration } from "../../util/go.ts";
import { asText } from "../../util/json.ts";
import type { Audit } from "../audit.ts";
import { type TraceHead, traceField } from "./head.ts";
import { coveredMs, type PlacedItem, placeItems } from "./items.ts";

export type MainWait = {
  wait: string;
  webhook?: string;
  /** Up to 1.25 a webhook call is a trace of its own, and the trace of its request counts the time as storage. */
  mayHideWebhook?: boolean;
};

export function componentOfWait({ wait, mayHideWebhook }: MainWait): string {
  if (wait === "webhook") return "admission";
  return wait === "storage" && !mayHideWebhook ? "etcd" : wait;
}

/** An explanation of less than this share of the time is none. */
const LEAST_SHARE = 1 / 3;
const WRITE = /^(?:Create|Update|Patch|Delete|GuaranteedUpdate)/;

type WaitedRange = Pick<PlacedItem, "start" | "end" | "fieldText"> & { wait: Wait | null };

function longestWebhook(ranges: WaitedRange[]): string | undefined {
  const calls = ranges.filter(({ wait, fieldText }) => wait === "webhook" && fieldText);
  const [longest] = calls.sort((a, b) => b.end - b.start - (a.end - a.start));
  return longest && traceField(longest.fieldText, "webhook:");
}

export function traceWait(body: string, head: TraceHead): MainWait | undefined {
  const items = placeItems(body, head);
  const ranges: WaitedRange[] = [
    { start: 0, end: head.durationMs, fieldText: head.fieldText, wait: waitOf(head.name, "") },
  ];
  for (const { name, fieldText, start, end } of items)
    ranges.push({ start, end, fieldText, wait: waitOf(name, fieldText) });
  // A read does nothing but ask storage, and prints no step when the object is not there.
  if (head.name === "Get" && !items.length && !/\/(?:log|proxy)\b/.test(head.fieldText)) return { wait: "storage" };
  const claimed: WaitedRange[] = [];
  let explained = 0;
  let most = head.durationMs * LEAST_SHARE;
  let main: Wait | undefined;
  for (const wait of WAITS) {
    const before = claimed.length;
    for (const range of ranges) if (range.wait === wait) claimed.push(range);
    if (claimed.length === before) continue;
    const own = coveredMs(claimed) - explained;
    explained += own;
    if (own <= most) continue;
    main = wait;
    most = own;
  }
  if (main === "webhook") return { wait: main, webhook: longestWebhook(ranges) };
  // The releases that nest their spans also name the request's scope.
  const isFlat = !items.some(({ kind }) => kind === "span") && !traceField(head.fieldText, "scope:");
  return main && { wait: main, mayHideWebhook: main === "storage" && isFlat && WRITE.test(head.name) };
}

export function auditedWait(audit: Audit, durationMs: number): MainWait | undefined {
  const { annotations } = audit;
  if (!annotations["apiserver.latency.k8s.io/total"]) return undefined;
  let most = durationMs * LEAST_SHARE;
  let main: string | undefined;
  for (const [name, wait] of Object.entries(AUDITED_WAITS)) {
    const own = readDuration(asText(annotations[`apiserver.latency.k8s.io/${name}`]) ?? "");
    if (own > most) [main, most] = [wait, own];
  }
  // The annotation for etcd leaves out transactions, so a write's time that no annotation claims went there.
  const isWrite = audit.isWrite && !/reviews\b/.test(audit.url ?? "");
  return main || isWrite ? { wait: main ?? "storage" } : undefined;
}
