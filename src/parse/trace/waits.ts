// What a slow request, or any other trace, spent most of its time waiting for.
import { AUDITED_WAITS, WAITS, type Wait, waitOf } from "../../kube/steps.ts";
import { readDuration } from "../../util/go.ts";
import type { JsonObject } from "../../util/json.ts";
import { asObject, asText } from "../../util/json.ts";
import type { Surroundings } from "../surroundings.ts";
import { type TraceHead, traceField } from "./head.ts";
import { coveredMs, type PlacedItem, placeItems } from "./items.ts";

export type MainWait = { wait: string; webhook?: string };

/** An explanation of less than this share of the time is none. */
const LEAST_SHARE = 1 / 3;
const WRITE = /^(?:Create|Update|Patch|Delete|GuaranteedUpdate)/;

type WaitedRange = Pick<PlacedItem, "start" | "end" | "fieldText"> & { wait: Wait | null };

function longestWebhook(ranges: WaitedRange[]): string | undefined {
  const calls = ranges.filter(({ wait, fieldText }) => wait === "webhook" && fieldText);
  const [longest] = calls.sort((a, b) => b.end - b.start - (a.end - a.start));
  return longest && traceField(longest.fieldText, "webhook:");
}

export function traceWait(body: string, head: TraceHead, surroundings: Surroundings): MainWait | undefined {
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
  const mayHideWebhook =
    (main === "storage" || !main) && WRITE.test(head.name) && !items.some(({ kind }) => kind === "span");
  if (mayHideWebhook && surroundings.webhookMsWithin(head) > head.durationMs / 2) return { wait: "admission" };
  return main && { wait: main };
}

export function auditedWait(audit: JsonObject, durationMs: number): MainWait | undefined {
  const annotations = asObject(audit.annotations);
  if (!annotations["apiserver.latency.k8s.io/total"]) return undefined;
  let most = durationMs * LEAST_SHARE;
  let main: string | undefined;
  for (const [name, wait] of Object.entries(AUDITED_WAITS)) {
    const own = readDuration(asText(annotations[`apiserver.latency.k8s.io/${name}`]) ?? "");
    if (own > most) [main, most] = [wait, own];
  }
  return main ? { wait: main } : undefined;
}
