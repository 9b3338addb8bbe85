// Everything about one event, for the detail pane. The lines are wrapped later.

import type { LogEvent, Request, Trace } from "../../parse/event.ts";
import type { JsonObject } from "../../util/json.ts";
import { formatCount } from "../../util/units.ts";
import { gap, joined, type Line, span } from "../text/line.ts";
import { AMBER, BOLD, CYAN, DIM, MAGENTA } from "../text/style.ts";
import { auditDetail } from "./audit-detail.ts";
import { codeSpan } from "./request.ts";
import { SEVERITY_STYLES, valueText } from "./summary.ts";
import { lengthOf, shareOf, slowestOf, stepsOf } from "./waterfall.ts";

const linesOf = (text: string): Line[] => text.split("\n").map((line) => [span(line)]);

export const labelled = (label: string, value: string | undefined): Line =>
  value ? [span(`${label} `, DIM), span(value)] : [];

function requestLines({ verb, url, code, client, user, userAgent, auditId }: Request): Line[] {
  return [
    joined([[span(verb, BOLD)], [span(url)], code ? [codeSpan(code)] : []], gap(1)),
    joined([
      labelled("client", client),
      labelled("user", user),
      labelled("agent", userAgent),
      labelled("audit", auditId),
    ]),
  ];
}

function slowestLine(trace: Trace): Line {
  const step = slowestOf(stepsOf(trace));
  if (!step) return [];
  // A step such as "Request completed" says little without the span that it belongs to.
  const name = [step.parent, step]
    .flatMap((each) => (each ? `${each.name} ${each.subject ?? ""}`.trim() : []))
    .join(" › ");
  return [span("slowest ", DIM), span(name, AMBER), span(` ${lengthOf(step)}, ${shareOf(step, trace)}`)];
}

function fieldLines(fields: JsonObject): Line[] {
  return Object.entries(fields).flatMap(([key, value]) => {
    const [first, ...rest] = linesOf(valueText(value));
    return [[span(`${key} `, CYAN), ...first], ...rest];
  });
}

/** `text` is the event as it was logged. */
export function eventDetail(event: LogEvent, text: string): Line[] {
  const { request, trace, message, fields } = event;
  if (request && event.format === "audit") return auditDetail(event, request);
  const [what = [], who = []] = request ? requestLines(request) : [];
  const facts = [what, trace ? slowestLine(trace) : [], who];
  const shown = facts.filter((line) => line.length > 0);
  if (shown.length === 0) return [...linesOf(message.trimEnd()), ...fieldLines(fields)];
  if (!trace && Object.keys(fields).length > 0) return [...shown, [], ...fieldLines(fields)];
  return [...shown, [], [span("As logged", DIM)], ...linesOf(text.trimEnd())];
}

/** Where the event came from, the most useful part first. */
export const eventCaption = ({
  severity,
  component,
  namespace,
  source,
  time,
  input,
  origin,
  file,
  line,
}: LogEvent): Line[] => [
  [span(severity, SEVERITY_STYLES[severity])],
  [span(component ?? "", CYAN)],
  [span(namespace ?? "", MAGENTA)],
  [span(source ?? "", DIM)],
  [span(`line ${formatCount(line)} of ${file ?? input}`, DIM)],
  [span(origin ?? "", DIM)],
  [span(time ?? "", DIM)],
];
