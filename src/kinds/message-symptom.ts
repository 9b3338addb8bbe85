// What a message is evidence of, by its words alone.

import { serviceIn } from "../kube/namespaces.ts";
import { API_SERVER } from "../kube/programs.ts";
import { templateOf } from "../parse/template.ts";
import { entryOf } from "../util/collections.ts";
import { unescaped } from "../util/go.ts";
import { endOfMatch } from "../util/matching.ts";
import { type Clue, Symptom } from "./clue.ts";
import type { ExaminedEvent } from "./examined-event.ts";
import { CAUSES, ROUTINE, SIGNATURES, type Signature } from "./signatures.ts";

/** A signature shows early in a message, or else in the error that ends it. */
const MAX_EXAMINED = 4000;
const LIFE_STAGES = new Set(["start", "failed-start", "serving", "stop", "verbosity", "not-ready"]);
const CALLS = new Set(["webhook-failure", "conversion-failure", "apiservice-unavailable", "etcd-down"]);

const BY_FILE = new Map<string, Signature[]>();
for (const signature of SIGNATURES) {
  for (const file of signature.files?.split(" ") ?? []) entryOf(BY_FILE, file, () => []).push(signature);
}

function describeCall(text: string, clue: Clue): void {
  clue.cause = CAUSES.find((cause) => cause[0].test(text))?.[1];
  clue.address = /dial tcp (\S+:\d+)/.exec(text)?.[1];
  clue.service = serviceIn(text);
}

/** gRPC warns of connections that it gave up itself, and speaks to more than etcd. */
const isEtcdUnreachable = (text: string, { cause }: Clue): boolean =>
  text.includes("no leader") ||
  (Boolean(cause) && cause !== "reset" && !/dial unix|:(?:4317|813[12])\b|cancel+ed/.test(text));

const failingChecks = (text: string): string =>
  [...new Set(text.match(/\[-\][\w./-]+/g))].join(",").replaceAll("[-]", "");

export function signedSymptom(
  reading: ExaminedEvent,
  signatures: readonly Signature[],
  witness: string,
): Symptom | undefined {
  const text = reading.record.body.slice(0, MAX_EXAMINED);
  for (const { kind, message } of signatures) {
    const match = message.exec(text);
    if (!match) continue;
    if (
      (reading.program ?? API_SERVER) !== API_SERVER &&
      kind !== ROUTINE &&
      !LIFE_STAGES.has(kind) &&
      !kind.startsWith("webhook")
    )
      continue;
    let { subject, detail } = match.groups ?? {};
    const clue: Clue = { witness, detail: detail && unescaped(detail) };
    if (CALLS.has(kind)) describeCall(text, clue);
    if (kind === "etcd-down" && !isEtcdUnreachable(text, clue)) return new Symptom(ROUTINE, { witness });
    if (kind === "not-ready") clue.detail = failingChecks(text);
    if (kind === "conversion-failure") subject = clue.service ?? clue.address ?? detail;
    // A call that fails open is logged twice by one file, and only the first line gives the policy.
    if (kind === "webhook-failure" && !detail) clue.witness += " echo";
    if (kind === "webhook-failure" && reading.request) clue.detail = "closed";
    return new Symptom(subject ? `${kind}/${subject}` : kind, clue);
  }
  return undefined;
}

function bySignatures(reading: ExaminedEvent, signatures: readonly Signature[]): Symptom | undefined {
  const { severity, file } = reading.record;
  const symptom = signedSymptom(reading, signatures, file);
  if (symptom && symptom.name !== ROUTINE) return symptom;
  if (severity === "info") return undefined;
  // Harmless once, it may still be worth a word if it goes on for hours.
  if (symptom) return new Symptom(`${ROUTINE}/${templateOf(reading)}`, { witness: "" });
  return new Symptom(`unexplained/${templateOf(reading)}`, { witness: "", detail: severity });
}

/** The reading from which a symptom was worked out. */
export type Precedent = { reading: ExaminedEvent; symptom: Symptom | undefined };

const isAlike = ({ record, program }: ExaminedEvent, other: ExaminedEvent): boolean =>
  record.file === other.record.file && record.severity === other.record.severity && program === other.program;

/** While etcd is down, gRPC says the same of each of hundreds of connections. */
const GRPC_CHANNEL = /\[core\] \[Channel #\d+ SubChannel #\d+\]/y;

/** Trouble repeats itself word for word. */
function byPrecedent(reading: ExaminedEvent, signatures: readonly Signature[]): Symptom | undefined {
  const workOut = (): Precedent => ({ reading, symptom: bySignatures(reading, signatures) });
  const { body } = reading.record;
  const words = body[0] === "[" ? body.slice(endOfMatch(GRPC_CHANNEL, body, 0)) : body;
  const precedent = reading.surroundings.precedents.get(words, workOut);
  return (isAlike(reading, precedent.reading) ? precedent : workOut()).symptom;
}

export function messageSymptom(reading: ExaminedEvent): Symptom | undefined {
  const { record } = reading;
  // JSON logging writes warnings as information, and its oldest releases name no file.
  const mayBeAny = record.severity !== "info" || (record.format === "json" && !record.source);
  const signatures = mayBeAny ? SIGNATURES : BY_FILE.get(record.file);
  return signatures && byPrecedent(reading, signatures);
}
