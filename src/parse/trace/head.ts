// The first line of a trace, and the `key:value,key:value` fields that it and its items carry.
import { setField } from "../../util/collections.ts";
import { quotedEnd, readDuration, unescaped } from "../../util/go.ts";
import { lastCodeAt, matchesAt } from "../../util/matching.ts";
import { MONTHS, timeOfDay } from "../../util/time.ts";

const FIRST_LINE_END =
  /\((?:started: \d{4}-\d\d-\d\d|\d\d-[A-Z][a-z]{2}-\d{4}) \d\d:\d\d:\d\d[^()]{0,80}\) \(total time: \d[^)]{0,30}\)/y;
const TOTAL = ") (total time: ";
const OPENING = /Trace\[\d+\]: "/y;
const [OPEN_ROUND, OPEN_SQUARE] = [..."(["].map((bracket) => bracket.charCodeAt(0));

/** Finds the parts of the line. Each is read only when asked for, as a namespace needs few of them. */
export class TraceHead {
  readonly name: string;
  readonly fieldText: string;
  /** Where the first line ends. */
  readonly end: number;
  private readonly body: string;
  private readonly dateAt: number;
  private readonly totalAt: number;
  private exactMs = Number.NaN;
  private foundUrl: string | undefined | null = null;

  constructor(body: string, name: string, fieldsAt: number, startAt: number, totalAt: number, end: number) {
    this.body = body;
    this.name = name;
    this.fieldText = body.slice(fieldsAt, Math.max(fieldsAt, startAt - 1));
    this.dateAt = startAt + (body[startAt + 1] === "s" ? "(started: ".length : 1);
    this.totalAt = totalAt;
    this.end = end;
  }

  /** `Trace[42]:`, which begins each of its lines. */
  get label(): string {
    return this.body.slice(0, this.body.indexOf(":") + 1);
  }

  get id(): string {
    return this.label.slice("Trace[".length, -"]:".length);
  }

  /** Up to 1.15 a trace has no fields, and its name holds the URL. */
  get url(): string | undefined {
    if (this.foundUrl !== null) return this.foundUrl;
    const space = this.name.indexOf(" /");
    this.foundUrl = space < 0 ? traceField(this.fieldText, "url:") : this.name.slice(space + 1);
    return this.foundUrl;
  }

  /** `04-Mar-2026` or, in the old form, `2020-03-04`. */
  get date(): string {
    return this.body.slice(this.dateAt, this.body.indexOf(" ", this.dateAt));
  }

  /** Milliseconds after that day's midnight. */
  get startClock(): number {
    return timeOfDay(this.body, this.body.indexOf(" ", this.dateAt) + 1);
  }

  /** The first line of the new form rounds the total down to a millisecond; the last line does not. */
  get durationMs(): number {
    if (!Number.isNaN(this.exactMs)) return this.exactMs;
    const { body } = this;
    // The last line is `[total] [total] END`.
    const second = lastCodeAt(body, body.indexOf("] END", this.end), this.end, OPEN_SQUARE);
    const first = lastCodeAt(body, second - 1, this.end, OPEN_SQUARE);
    const exact = first > this.end && readDuration(body.slice(first + 1, second - "] ".length));
    this.exactMs = Math.abs(exact || readDuration(body.slice(this.totalAt, this.end - 1)) || 0);
    return this.exactMs;
  }
}

const T = "T".charCodeAt(0);

export const readTraceHead = (body: string): TraceHead | undefined =>
  body.length > 0 && body.charCodeAt(0) === T ? headIn(body) : undefined;

function headIn(body: string): TraceHead | undefined {
  if (!matchesAt(OPENING, body, 0)) return undefined;
  const nameAt = OPENING.lastIndex;
  const nameEnd = quotedEnd(body, nameAt - 1);
  const total = nameEnd < 0 ? -1 : body.indexOf(TOTAL, nameEnd);
  const start = lastCodeAt(body, total, nameEnd, OPEN_ROUND);
  if (total < 0 || !matchesAt(FIRST_LINE_END, body, start)) return undefined;
  const name = unescaped(body.slice(nameAt, nameEnd - 1));
  return new TraceHead(body, name, nameEnd + 1, start, total + TOTAL.length, FIRST_LINE_END.lastIndex);
}

/** When the trace began, by the wall clock. This is where klog's missing year comes from. */
export function traceStart({ date, startClock }: TraceHead): number {
  const [first, month, last] = date.split("-");
  if (first.length === 4) return Date.UTC(Number(first), Number(month) - 1, Number(last)) + startClock;
  return Date.UTC(Number(last), MONTHS.indexOf(month), Number(first)) + startClock;
}

// Values are not quoted and may hold commas, so only a comma that a key follows ends one.
const NEXT_FIELD = /,(?=[A-Za-z][\w-]*:)/y;

const COMMA = ",".charCodeAt(0);

export function traceFields(fieldText: string): Record<string, string> {
  const fields: Record<string, string> = {};
  for (const field of fieldText ? fieldText.split(NEXT_FIELD) : []) {
    const colon = field.indexOf(":");
    if (colon < 0) setField(fields, field, "");
    else setField(fields, field.slice(0, colon), field.slice(colon + 1));
  }
  return fields;
}

/** One field, without the cost of reading them all. `label` is its key and the colon. Empty counts as absent. */
export function traceField(fieldText: string, label: string): string | undefined {
  let at = fieldText.indexOf(label);
  while (at > 0 && fieldText.charCodeAt(at - 1) !== COMMA) at = fieldText.indexOf(label, at + 1);
  if (at < 0) return undefined;
  let end = fieldText.indexOf(",", at);
  while (end >= 0 && !matchesAt(NEXT_FIELD, fieldText, end)) end = fieldText.indexOf(",", end + 1);
  return fieldText.slice(at + label.length, end < 0 ? fieldText.length : end) || undefined;
}
