// Works out what an event is a symptom of, by its own text alone.
import type { ParsedEvent } from "../parse/parsed-event.ts";
import { hashOfBody, type LogRecord } from "../parse/record.ts";
import { templateOf } from "../parse/template.ts";
import { endOfMatch } from "../util/matching.ts";
import { Recent } from "../util/recent.ts";
import { addressIn } from "./calls.ts";
import { hasInfoLiteral, matchMessage } from "./matcher.ts";
import { isTracedOrSlow, witnessOf } from "./requests.ts";
import { type Symptom, symptomFrom } from "./symptom.ts";
import { ROUTINE, UNEXPLAINED } from "./table/routine.ts";
import { ALL_KINDS } from "./table.ts";

const REQUEST_KINDS = ALL_KINDS.flatMap(({ name, fromRequest }) => (fromRequest ? { name, fromRequest } : []));

/** Other refusals quote what their client sent, which says nothing about the server. */
const hasOwnError = (code: number, record: LogRecord): boolean =>
  code >= 500 || code === 413 || (code >= 400 && record.body.includes("webhook"));

function requestSymptom(event: ParsedEvent): Symptom | undefined {
  const code = event.request?.code ?? 0;
  if (code < 400 && !event.audit && !isTracedOrSlow(event)) return undefined;
  const witness = witnessOf(event);
  const named = hasOwnError(code, event.record) ? matchMessage(event.record, false) : undefined;
  if (named && named.kind !== ROUTINE) {
    // A call that fails open leaves its request unharmed.
    const variant = named.kind === "webhook-failure" ? "closed" : named.variant;
    return symptomFrom(named.kind, witness, { ...named, variant, witness, isEcho: false });
  }
  for (const { name, fromRequest } of REQUEST_KINDS) {
    const seen = fromRequest(event);
    if (seen) return symptomFrom(name, witness, seen);
  }
  return undefined;
}

/** JSON logging writes warnings as information, and plain text has no level at all. */
const mayBeTrouble = ({ severity, format }: LogRecord): boolean =>
  severity !== "info" || format === "json" || format === "plain" || format === "kernel" || format === "logrus";

function messageSymptom(event: ParsedEvent): Symptom | undefined {
  const { record } = event;
  const symptom = matchMessage(record, !mayBeTrouble(record));
  const isRoutine = symptom?.kind === ROUTINE;
  const isFatal = record.severity === "fatal";
  if (symptom && !isRoutine) return isFatal ? symptomFrom(symptom.kind, "", { ...symptom, isFatal }) : symptom;
  if (record.severity === "info") return undefined;
  return symptomFrom(isRoutine && !isFatal ? ROUTINE : UNEXPLAINED, "", {
    subject: templateOf(event),
    isFatal,
    details: {
      status: record.severity,
      address: addressIn(record.body),
      mark: record.body.includes("rpc error: code") ? "rpc" : undefined,
    },
  });
}

/** What one job has worked out for the last message with some text. Trouble repeats itself word for word. */
export class MessageCache {
  readonly symptoms = new Recent<{ record: LogRecord; symptom: Symptom | undefined }>();
  readonly templates = new Recent<string>();
}

/** While etcd is down, gRPC says the same of each of hundreds of connections. */
const GRPC_CHANNEL = /\[core\] \[Channel #\d+ SubChannel #\d+\]/y;

function rememberedSymptom(event: ParsedEvent, { symptoms }: MessageCache): Symptom | undefined {
  const { record } = event;
  const { body } = record;
  const words = body.startsWith("[") ? body.slice(endOfMatch(GRPC_CHANNEL, body, 0)) : body;
  const known = symptoms.get(
    words,
    () => ({ record, symptom: messageSymptom(event) }),
    hashOfBody(record, words.length),
  );
  const isAlike = known.record.source === record.source && known.record.severity === record.severity;
  return isAlike && known.record.format === record.format ? known.symptom : messageSymptom(event);
}

export function symptomOf(event: ParsedEvent, cache: MessageCache): Symptom | undefined {
  if (event.trace || event.request) return requestSymptom(event);
  return mayBeTrouble(event.record) || hasInfoLiteral(event.record) ? rememberedSymptom(event, cache) : undefined;
}
