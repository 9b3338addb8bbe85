// The searches of an event's text that terms stand for.
import type { Probe } from "../store/jobs/probe.ts";
import { bytesPattern } from "./text-pattern.ts";
import type { Condition } from "./tree.ts";

const longestFirst = (pieces: string[]): string[] => pieces.filter(Boolean).sort((a, b) => b.length - a.length);

/** The runs of text that are the same however a value is escaped or split up. */
const plainPieces = (text: string): string[] => longestFirst(text.split(/[^\w.-]/));

/** Finds any of the texts. */
export function textProbe(texts: readonly string[]): Probe {
  const words = longestFirst(texts[0].split(/[\s/="]/));
  const source = bytesPattern(texts);
  return words.length > 1
    ? { kind: "text", source, words: words.map((word) => bytesPattern([word])) }
    : { kind: "text", source };
}

export function pairProbe({ key, comparison, value, pasted }: Condition & { kind: "pair" }): Probe {
  // JSON logging splits `namespace/name` in two, so only one piece of the value is sure to be in the text.
  const [piece] = [...(comparison === "=" ? plainPieces(value) : []), ...longestFirst(key.split(/\W/))];
  const spellings = comparison === "=" ? [pasted, `${key}=${value}`, `${key}="${value}"`] : [pasted];
  return { kind: "pair", source: bytesPattern([piece]), key, comparison, value, written: bytesPattern(spellings) };
}

/** Nearly every request has an id of its own, so a column of them would weigh as much as the log. */
export const auditProbe = (ids: readonly string[]): Probe => ({
  kind: "audit",
  source: bytesPattern(ids.map((id) => plainPieces(id)[0] ?? "audit")),
  ids,
});
