// Findings as JSON, for `report` and `diff`.
import { readMessage } from "../analysis/findings/control-plane.ts";
import type { Finding } from "../analysis/findings/finding.ts";
import { readEvent } from "../store/read-event.ts";
import type { Store } from "../store/store.ts";
import { isObject } from "../util/json.ts";
import { safeJson } from "../util/printable.ts";
import { withoutSecrets } from "../util/secrets.ts";

const MAX_EVIDENCE_LENGTH = 400;

/** The first line of the event that shows a finding best. An audit record is summed up, as it may hold a Secret. */
export function evidenceOf({ example }: Finding): string | undefined {
  if (!example) return undefined;
  const { text, event } = readEvent(example);
  const summary = (): string => [event.time, event.request?.user, readMessage(example)].filter(Boolean).join(" ");
  const line =
    event.format === "audit" ? summary() : withoutSecrets(text.split("\n", 1)[0].slice(0, 10 * MAX_EVIDENCE_LENGTH));
  return line.length > MAX_EVIDENCE_LENGTH ? `${line.slice(0, MAX_EVIDENCE_LENGTH)}…` : line;
}

/** A log with no times has its findings at 0. */
export const timeJson = (time: number, store: Store): string | null => (time > 0 ? store.formatTime(time) : null);

export function findingJson(finding: Finding, store: Store): object {
  const { example: _, ...rest } = finding;
  // There can be very many, so they exist as text only while their own finding is written.
  const episodes = {
    toJSON: () =>
      finding.episodes.map(({ start, end, count }) => ({
        start: timeJson(start, store),
        end: timeJson(end, store),
        count,
      })),
  };
  return { ...rest, episodes, evidence: evidenceOf(finding) };
}

/** A replacer would be called for every key of every episode. What has its own `toJSON` holds no text from a log. */
function masked(value: unknown): unknown {
  if (typeof value === "string") return withoutSecrets(value);
  if (Array.isArray(value)) return value.map(masked);
  if (!isObject(value) || typeof value.toJSON === "function") return value;
  return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, masked(each)]));
}

const written = (value: unknown): string => safeJson(JSON.stringify(masked(value)));

/** One line of JSON with its secrets masked, in pieces: each item of its lists is one. */
export function* jsonPieces(result: object): Generator<string> {
  for (const [place, [key, value]] of Object.entries(result).entries()) {
    yield `${place ? "," : "{"}${JSON.stringify(key)}:`;
    if (Array.isArray(value) && value.length) {
      for (const [at, item] of value.entries()) yield `${at ? "," : "["}${written(item)}`;
      yield "]";
    } else yield written(value);
  }
  yield "}\n";
}
