// How long something took, by the word of etcd or of the SQL store that stands in for it in k3s.
import { readDuration } from "../util/go.ts";
import { asText } from "../util/json.ts";
import type { LogRecord } from "./record.ts";

const IN_TEXT = /\b(?:took(?: too long)?:? \(?|sync duration of |total time: )(\d[\w.\xc2\xb5]*s)\b/;

/** In milliseconds. Limits, such as `expected-duration`, are not durations of anything. */
export function storageDuration(record: LogRecord): number | undefined {
  const { format } = record;
  const parts = format === "zap" || format === "go" || format === "logrus" ? record.parts : undefined;
  if (!parts) return undefined;
  const { message, fields } = parts;
  const isTimed = message.startsWith("trace[") || message.startsWith("Slow SQL");
  const text = asText(fields.took ?? fields["time spent"] ?? (isTimed ? fields.duration : undefined));
  const ms = readDuration(text ?? IN_TEXT.exec(message)?.[1] ?? "");
  return Number.isNaN(ms) ? undefined : ms;
}
