// An event with its values left out, so that events that differ only in their values read the same.
import { quotedEnd } from "./go.ts";
import { lineEnd } from "./header.ts";
import type { Reading } from "./reading.ts";

/** An ellipsis, as bytes read as Latin-1, like the text that templates are made from. */
const GAP = "\xe2\x80\xa6";
/** Enough of a message to tell it from others. */
const MAX_LENGTH = 320;

/** Quoted text, anything in brackets, and any word with a digit, a slash or a dot inside it. */
const VALUE =
  /\\?"[^"]*(?:"|$)|&?[\w.]*\{(?:.*\}|.*)|\[[^\]]*(?:\]|$)|(?<![^ (='])[^ (='"[{\d/.]*(?:[\d/]|\.\w)(?:[^ )'",:]|[:,](?=\S))*/g;
const GAPS = new RegExp(`${GAP}(?:[ ,:]*${GAP})+`, "g");
const PAIR = / ([\w./-]+)=(?:"[^"\\]*(?:\\.[^"\\]*)*"?|<[\s\S]*?(?:\s>|$)|[[{].*?(?= [\w.-]+=|$)|\S*)/gy;

function masked(text: string): string {
  const start = text.slice(0, Math.min(MAX_LENGTH, lineEnd(text, 0))).replace(/\s\s+|\t/g, " ");
  const whole =
    text.length > MAX_LENGTH && start.length === MAX_LENGTH ? `${start.slice(0, start.lastIndexOf(" "))} 0` : start;
  return whole.replace(VALUE, GAP).replace(GAPS, GAP).trim();
}

/** An error's text says what went wrong, where any other value only says to what. */
function structured(body: string, messageEnd: number): string | undefined {
  let template = masked(body.slice(1, messageEnd - 1));
  if (messageEnd < body.length && body[messageEnd] !== "\n" && !/^ [\w./-]+=/.test(body.slice(messageEnd)))
    return undefined;
  for (const [pair, key] of body.slice(messageEnd, messageEnd + 4 * MAX_LENGTH).matchAll(PAIR)) {
    if (key === "logger") continue;
    if (key !== "err" && key !== "error") template += ` ${key}=${GAP}`;
    else
      template += `: ${masked(
        pair
          .slice(key.length + 3)
          .replace(/"$|\s>$/, "")
          .trimStart()
          .replaceAll("\\n", "\n"),
      )}`;
  }
  return template.replace(/^Unhandled Error: /, "");
}

export function templateOf(reading: Reading): string {
  const { trace, request, record } = reading;
  if (trace) return `Trace ${masked(trace.name.replace("etcd3", "etcd"))}`;
  if (request)
    return `${record.format === "audit" ? "Audit" : "HTTP"} ${request.verb} ${GAP} ${request.code ?? ""}`.trim();
  const messageEnd = record.body[0] === '"' ? quotedEnd(record.body, 0) : -1;
  return (messageEnd > 0 && structured(record.body, messageEnd)) || masked(record.body) || GAP;
}
