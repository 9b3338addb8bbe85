// What a slow request, or any other trace, spent most of its time waiting for.
import { AUDITED_WAITS, WAITS, type Wait, waitRankOf } from "../../kube/steps.ts";
import { readDuration } from "../../util/go.ts";
import { asText } from "../../util/json.ts";
import { byStart } from "../../util/time.ts";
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

/** `rank` is the place of its wait in `WAITS`, or past the end if it has none. */
type WaitedRange = Pick<PlacedItem, "start" | "end" | "fieldText"> & { rank: number };

function longestWebhook(ranges: WaitedRange[]): string | undefined {
  const calls = ranges.filter(({ rank, fieldText }) => WAITS[rank] === "webhook" && fieldText);
  const [longest] = calls.sort((a, b) => b.end - b.start - (a.end - a.start));
  return longest && traceField(longest.fieldText, "webhook:");
}

function mainWait(ranges: readonly WaitedRange[], durationMs: number): Wait | undefined {
  const sorted = byStart(ranges);
  let ranks = 0;
  for (const { rank } of ranges) ranks |= 1 << rank;
  let explained = 0;
  let most = durationMs * LEAST_SHARE;
  let main: Wait | undefined;
  for (let rank = 0; rank < WAITS.length; rank++) {
    if (!(ranks & (1 << rank))) continue;
    const own = coveredMs(sorted, (range) => range.rank <= rank) - explained;
    explained += own;
    if (own <= most) continue;
    main = WAITS[rank];
    most = own;
  }
  return main;
}

export function traceWait(body: string, head: TraceHead): MainWait | undefined {
  const items = placeItems(body, head);
  // A read does nothing but ask storage, and prints no step when the object is not there.
  if (!items.length && head.name === "Get" && !/\/(?:log|proxy)\b/.test(head.fieldText)) return { wait: "storage" };
  const ranges = new Array<WaitedRange>(items.length + 1);
  ranges[0] = { start: 0, end: head.durationMs, fieldText: head.fieldText, rank: waitRankOf(head.name, "") };
  for (let at = 0; at < items.length; at++) {
    const { name, fieldText, start, end } = items[at];
    ranges[at + 1] = { start, end, fieldText, rank: waitRankOf(name, fieldText) };
  }
  const main = mainWait(ranges, head.durationMs);
  if (main === "webhook") return { wait: main, webhook: longestWebhook(ranges) };
  const isStoredWrite = main === "storage" && WRITE.test(head.name);
  // The releases that nest their spans also name the request's scope.
  const mayHideWebhook =
    isStoredWrite && !items.some(({ kind }) => kind === "span") && !traceField(head.fieldText, "scope:");
  return main && { wait: main, mayHideWebhook };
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
