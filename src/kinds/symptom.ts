// A symptom is what one event shows: a kind of trouble, or a fact that helps to explain some.

/** The particulars that signatures capture. An episode counts how often each had each value. */
export type DetailName =
  | "address"
  | "agent"
  | "auditId"
  | "banner"
  | "check"
  | "client"
  | "date"
  | "host"
  | "id"
  | "mark"
  | "name"
  | "namespace"
  | "object"
  | "reason"
  | "serial"
  | "service"
  | "status"
  | "term"
  | "user"
  | "verb"
  | "version"
  | "wait";

export type Details = { readonly [Name in DetailName]?: string | readonly string[] };

/** Symptoms that agree in all of this, and come close together, are one episode. */
export type SymptomKey = Readonly<{
  kind: string;
  /** Who or what it is about. */
  subject?: string;
  cause?: string;
  /** A finer division that the kind needs, such as a webhook's failure policy or the client of a slow request. */
  variant?: string;
  /** Which line or record says so. One failure is logged in several places, so the largest count stands, not the sum. */
  witness: string;
  /** It only repeats or hints at what other witnesses log, and is counted only where they are silent. */
  isEcho?: boolean;
  /** It is the last thing that its process logs. */
  isFatal?: boolean;
  /** The value of the `symptom` field: the kind, and then a slash and the subject if there is one. */
  name: string;
}>;

export type Symptom = SymptomKey &
  Readonly<{
    details?: Details;
    /** How long it took, as logged. It began that long before its event. */
    durationMs?: number;
    /** How long it must have gone on, where no duration is logged. */
    leadMs?: number;
  }>;

/** What a signature or a request says, before the kind is added. */
export type Observation = Partial<Omit<Symptom, "kind" | "name">>;

/** A copy with every part of a key present, as V8 reads objects of one shape far sooner than those of many. */
export function keyOf({ kind, subject, cause, variant, witness, isEcho, isFatal, name }: SymptomKey): SymptomKey {
  return { kind, subject, cause, variant, witness, isEcho, isFatal, name };
}

/** Whether two symptoms that have one subject and one variant agree in the rest of their keys. */
export const haveOneKey = (a: SymptomKey, b: SymptomKey): boolean =>
  a.kind === b.kind &&
  a.witness === b.witness &&
  a.cause === b.cause &&
  a.isEcho === b.isEcho &&
  a.isFatal === b.isFatal;

/** As text, which is far quicker than an object to send to another thread. */
export const writeKey = ({ kind, witness, subject, cause, variant, isEcho, isFatal }: SymptomKey): string =>
  JSON.stringify([
    kind,
    witness,
    subject ?? "",
    cause ?? "",
    variant ?? "",
    isEcho ? "echo" : "",
    isFatal ? "fatal" : "",
  ]);

export function readKey(text: string): SymptomKey {
  const [kind, witness, ...rest] = JSON.parse(text) as string[];
  const [subject, cause, variant, echo, fatal] = rest.map((part) => part || undefined);
  return keyOf(symptomFrom(kind, witness, { subject, cause, variant, isEcho: Boolean(echo), isFatal: Boolean(fatal) }));
}

export function symptomFrom(kind: string, witness: string, seen: Observation): Symptom {
  const { subject, cause, variant, isEcho, isFatal, details, durationMs, leadMs } = seen;
  const name = subject ? `${kind}/${subject}` : kind;
  return {
    kind,
    subject: subject || undefined,
    cause,
    variant,
    witness: seen.witness ?? witness,
    isEcho,
    isFatal,
    name,
    details,
    durationMs,
    leadMs,
  };
}
