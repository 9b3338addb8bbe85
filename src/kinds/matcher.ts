// Matches a message against the signatures of every kind.
import { serviceIn } from "../kube/namespaces.ts";
import type { LogRecord } from "../parse/record.ts";
import { readDuration } from "../util/go.ts";
import { addressIn, callCauseIn } from "./calls.ts";
import type { FactKind, Signature } from "./kind.ts";
import { LiteralIndex } from "./literals.ts";
import { type Observation, type Symptom, symptomFrom } from "./symptom.ts";
import { ROUTINE } from "./table/routine.ts";
import { ALL_KINDS } from "./table.ts";

type Entry = { kind: FactKind; signature: Signature; literal: string; rank: number };

/** A signature shows early in a message, or else in the error that ends it. */
const HEAD_LENGTH = 2500;
const TAIL_LENGTH = 1500;

const EVERY_SIGNATURE = new LiteralIndex<Entry>();
const INFO_SIGNATURES = new LiteralIndex<Entry>();
ALL_KINDS.flatMap((kind) => (kind.signatures ?? []).map((signature) => ({ kind, signature }))).forEach((each, rank) => {
  for (const literal of [each.signature.literal].flat()) {
    const entry = { ...each, rank, literal: literal.toLowerCase() };
    EVERY_SIGNATURE.add(literal, entry);
    if (each.signature.isInfo) INFO_SIGNATURES.add(literal, entry);
  }
});

function observe({ kind, signature }: Entry, text: string): Observation | undefined {
  const match = signature.pattern?.exec(text);
  if (match === null) return undefined;
  const groups = match?.groups ?? {};
  const more = signature.read ? signature.read(text, groups) : {};
  if (!more) return undefined;
  const { subject = signature.subject, variant = signature.variant, took, ...captured } = groups;
  const call = kind.isCall && { address: addressIn(text), service: serviceIn(text) };
  return {
    ...signature,
    subject,
    variant,
    cause: signature.cause ?? (kind.isCall && callCauseIn(text)),
    durationMs: (took && readDuration(took)) || undefined,
    ...more,
    details: { ...call, ...signature.details, ...captured, ...more.details },
  };
}

/** The first signature in the table that fits gives the symptom. */
export function matchMessage(
  message: string,
  { file, source }: Pick<LogRecord, "file" | "source">,
  isInfo: boolean,
): Symptom | undefined {
  const isLong = message.length > HEAD_LENGTH + TAIL_LENGTH;
  const ends = isLong ? `${message.slice(0, HEAD_LENGTH)}\n${message.slice(-TAIL_LENGTH)}` : message;
  const candidates = (isInfo ? INFO_SIGNATURES : EVERY_SIGNATURE).candidatesIn(ends);
  if (!candidates) return undefined;
  const text = ends.includes('\\"') ? ends.replace(/(?<!\\)\\+"/g, '"') : ends;
  const lower = text.toLowerCase();
  const present = [...new Set(candidates)].filter(({ literal }) => lower.includes(literal));
  for (const entry of present.sort((a, b) => a.rank - b.rank)) {
    const seen = !file || (entry.signature.files?.test(file) ?? true) ? observe(entry, text) : undefined;
    if (!seen) continue;
    const { unless, leastMs = 0, isLoggedTwice } = entry.signature;
    const isRoutine = unless?.test(text) || (seen.durationMs ?? leastMs) < leastMs;
    return isRoutine
      ? symptomFrom(ROUTINE, "", {})
      : symptomFrom(entry.kind.name, `${isLoggedTwice ? source : file} ${entry.rank}`, seen);
  }
  return undefined;
}
