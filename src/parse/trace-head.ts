// The first line of a trace, and the `key:value,key:value` fields that it and its items carry.
import { quotedEnd, readDuration, unescaped } from "./go.ts";
import { MONTHS, timeOfDay } from "./stamp.ts";

export type TraceHead = {
  id: string;
  name: string;
  fieldText: string;
  /** `04-Mar-2026` or, in the old form, `2020-03-04`. */
  date: string;
  /** Milliseconds after that day's midnight. */
  startClock: number;
  durationMs: number;
  /** Where the first line ends. */
  end: number;
};

const OPENING = /Trace\[\d+\]: "/y;
const TOTAL = ") (total time: ";
const START = /\((?:started: (\d{4}-\d\d-\d\d)|(\d\d-[A-Z][a-z]{2}-\d{4})) (?=\d\d:\d\d:\d\d)/y;
const EXACT_TOTAL = /\[([^\] ]+)\] \[[^\] ]+\] END/y;

/** The first line of the new form rounds the total down to a millisecond; the last line does not. */
function exactTotal(body: string, id: string): number {
  const label = `Trace[${id}]: [`;
  EXACT_TOTAL.lastIndex = body.lastIndexOf(label) + label.length - 1;
  return readDuration(EXACT_TOTAL.exec(body)?.[1] ?? "");
}

export function readTraceHead(body: string): TraceHead | undefined {
  OPENING.lastIndex = 0;
  if (!OPENING.test(body)) return undefined;
  const quote = OPENING.lastIndex - 1;
  const nameEnd = quotedEnd(body, quote);
  const total = body.indexOf(TOTAL, nameEnd);
  if (nameEnd < 0 || total < 0) return undefined;
  const open = body.lastIndexOf("(", total);
  START.lastIndex = open;
  const start = START.exec(body);
  const close = body.indexOf(")", total + TOTAL.length);
  if (!start || close < 0) return undefined;
  const id = body.slice("Trace[".length, quote - "]: ".length);
  const durationMs = exactTotal(body, id) || readDuration(body.slice(total + TOTAL.length, close));
  if (!(durationMs >= 0)) return undefined;
  return {
    id,
    name: unescaped(body.slice(quote + 1, nameEnd - 1)),
    fieldText: body.slice(nameEnd + 1, Math.max(nameEnd + 1, open - 1)),
    date: start[1] ?? start[2],
    startClock: timeOfDay(body, open + start[0].length),
    durationMs,
    end: close,
  };
}

/** When the trace began, by the wall clock. This is where klog's missing year comes from. */
export function traceStart({ date, startClock }: TraceHead): number {
  const [first, month, last] = date.split("-");
  if (first.length === 4) return Date.UTC(Number(first), Number(month) - 1, Number(last)) + startClock;
  return Date.UTC(Number(last), MONTHS.indexOf(month), Number(first)) + startClock;
}

// Values are not quoted and may hold commas, so only a comma that a key follows ends one.
const NEXT_FIELD = /,(?=[A-Za-z][\w-]*:)/g;

export function traceFields(fieldText: string): Record<string, string> {
  if (!fieldText) return {};
  const pairs = fieldText.split(NEXT_FIELD).map((field) => {
    const colon = field.indexOf(":");
    return colon < 0 ? [field, ""] : [field.slice(0, colon), field.slice(colon + 1)];
  });
  return Object.fromEntries(pairs);
}

/** One field, without the cost of reading them all. `label` is its key and the colon. Empty counts as absent. */
export function traceField(fieldText: string, label: string): string | undefined {
  let at = fieldText.indexOf(label);
  while (at > 0 && fieldText[at - 1] !== ",") at = fieldText.indexOf(label, at + 1);
  if (at < 0) return undefined;
  NEXT_FIELD.lastIndex = at;
  const end = NEXT_FIELD.test(fieldText) ? NEXT_FIELD.lastIndex - 1 : fieldText.length;
  return fieldText.slice(at + label.length, end) || undefined;
}
