// An audit record, for the detail pane: who, as whom, the decision, and the bodies.
import { leavesOf, withDataHidden } from "../../analysis/history/changes.ts";
import type { LogEvent, Request } from "../../parse/event.ts";
import { asObject, asText, type JsonObject, withinDepth } from "../../util/json.ts";
import { gap, joined, type Line, span } from "../text/line.ts";
import { BOLD, CYAN, DIM, GREEN, RED } from "../text/style.ts";
import { codeSpan, durationSpan } from "./request.ts";
import { valueText } from "./summary.ts";

const LABEL_WIDTH = 9;
/** Anything deeper stays on one line, so that it is not indented out of the pane. */
const DEEPEST_INDENT = 12;
const DECISION = "authorization.k8s.io/decision";
const REASON = "authorization.k8s.io/reason";
/** The server's message for a Secret can quote the body, but for these. */
const PLAIN_REFUSALS = [401, 403, 404];

function fact(label: string, ...parts: Line[]): Line[] {
  const line = joined(parts);
  return line.length > 0 ? [[{ ...span(label.padEnd(LABEL_WIDTH), DIM), hangs: true }, ...line]] : [];
}

const nameOf = (user: unknown): Line => [span(asText(asObject(user).username) ?? "", BOLD)];

const listOf = (items: unknown): Line => [span(Array.isArray(items) ? items.join(", ") : "")];

/** Laid out as kubectl does YAML. */
function indented(value: object, depth: number): Line[] {
  return Object.entries(value).flatMap(([key, item]): Line[] => {
    const lead = [{ ...gap(2 * depth), hangs: true as const }, span(Array.isArray(value) ? "- " : `${key}: `, CYAN)];
    const isNested = typeof item === "object" && item !== null && Object.keys(item).length > 0;
    if (!isNested || key === "managedFields" || depth >= DEEPEST_INDENT)
      return [[...lead, span(valueText(item) || '""')]];
    const inner = indented(item, depth + 1);
    return Array.isArray(value) ? [[...lead, ...inner[0].slice(1)], ...inner.slice(1)] : [lead, ...inner];
  });
}

const holdsSecrets = ({ resource, subresource }: Request): boolean =>
  resource === "secrets" || resource === "tokenreviews" || subresource === "token";

const withoutData = (body: unknown): JsonObject =>
  Object.fromEntries(Array.from(leavesOf(body), ([path, to]) => [path, withDataHidden({ path, to }).to]));

function section(title: string, value: unknown): Line[] {
  if (value === undefined) return [];
  const lines = typeof value === "object" && value ? indented(value, 1) : [[gap(2), span(valueText(value))]];
  return lines.length > 0 ? [[], [span(title, BOLD)], ...lines] : [];
}

export function auditDetail({ fields }: LogEvent, request: Request): Line[] {
  const { requestObject, responseObject, annotations, responseStatus, ...rest } = asObject(withinDepth(fields));
  const { [DECISION]: decision, [REASON]: reason, ...notes } = asObject(annotations);
  const { verb, url, code, durationMs, userAgent } = request;
  const isSecret = holdsSecrets(request);
  const status = asObject(responseStatus);
  const message = isSecret && !PLAIN_REFUSALS.includes(code ?? 0) ? undefined : asText(status.message);
  const body = (value: unknown): unknown => (isSecret && value !== undefined ? withoutData(value) : value);
  const took = durationMs === undefined ? [] : [durationSpan(durationMs)];
  return [
    ...fact("User", nameOf(rest.user)),
    ...fact("As", nameOf(rest.impersonatedUser)),
    ...fact(
      "Decision",
      [span(asText(decision) ?? "", decision === "allow" ? GREEN : RED | BOLD)],
      [span(asText(reason) ?? "")],
    ),
    ...fact("Answer", [span(message ?? asText(status.reason) ?? "")]),
    ...fact("Request", [span(verb, BOLD), span(` ${url}`)], code ? [codeSpan(code)] : [], took),
    ...fact("Groups", listOf(asObject(rest.impersonatedUser ?? rest.user).groups)),
    ...fact("From", listOf(rest.sourceIPs), [span(userAgent ?? "")]),
    ...section("Request body", body(requestObject)),
    ...section("Response body", body(responseObject)),
    ...section("Annotations", notes),
    ...section("The record", rest),
  ];
}
