// A request in one line.

import { TRACED_MS } from "../../kube/steps.ts";
import { agentName } from "../../kube/urls.ts";
import type { LogEvent, Request } from "../../parse/event.ts";
import { asObject, asText } from "../../util/json.ts";
import { shortDuration } from "../../util/units.ts";
import { fitted, gap, joined, type Line, type Span, span } from "../text/line.ts";
import { AMBER, BOLD, CYAN, DIM, MAGENTA, PLAIN, RED } from "../text/style.ts";

/** Kubernetes' own objective for the latency of a request. */
const SLOW_MS = 1000;
/** Without its prefix, `system:admin` could be taken for another user. */
const LONGEST_WHOLE_USER = 12;
const VERB_WIDTH = 6;

export const durationSpan = (ms: number): Span => span(shortDuration(ms), ms >= SLOW_MS ? AMBER | BOLD : PLAIN);

export const codeSpan = (code: number): Span => span(String(code), code >= 500 ? RED : code >= 400 ? AMBER : DIM);

/** Still a part of the full name, so a search for it finds the user. */
export const shortUser = (user: string): string =>
  user.length > LONGEST_WHOLE_USER ? user.replace(/^system:(?:serviceaccount:(?:kube-system:)?)?/, "") : user;

/** For a sentence that must fit a row. */
export const withShortUsers = (text: string): string => text.replace(/\bsystem:serviceaccount:/g, "");

const impersonatedBy = ({ fields }: LogEvent): string | undefined => asText(asObject(fields.impersonatedUser).username);

const targetOf = ({ resource, subresource, url }: Request): string =>
  resource ? [resource, subresource].filter(Boolean).join("/") : url;

export function requestSummary(request: Request): Line {
  const { verb, name, code, userAgent, user, client } = request;
  const what = [[span(verb, BOLD)], [span(targetOf(request))], [span(name ?? "")], code ? [codeSpan(code)] : []];
  const who = (user && shortUser(user)) || (userAgent && agentName(userAgent)) || client || "";
  return joined([joined(what, gap(1)), [span(who, DIM)]]);
}

/** A service account's namespace gives way before its name. */
const userCell = (user: string, width: number): Line =>
  fitted([span(user.length > width ? user.replace(/^.+:/, "…:") : user, CYAN)], width);

/** User, status and verb line up from row to row. A slow request's duration comes early, so that it is not cut off. */
export function auditSummary(event: LogEvent, request: Request, userWidth: number): Line {
  const { verb, resource, name, code, user, userAgent, durationMs: ms } = request;
  const namespace = resource && resource !== "namespaces" ? event.namespace : null;
  const object = [span(namespace ? namespace + (name ? "/" : "") : "", MAGENTA), span(name ?? "")];
  const isSlow = ms !== undefined && ms >= TRACED_MS && verb !== "WATCH";
  const as = impersonatedBy(event);
  const what = [
    userCell(shortUser(user ?? ""), userWidth),
    [code ? codeSpan(code) : span("···", DIM)],
    [span(verb.padEnd(VERB_WIDTH), BOLD)],
    isSlow ? [durationSpan(ms)] : [],
    [span(targetOf(request))],
    object,
  ];
  const stage = event.fields.stage === "ResponseComplete" ? "" : (asText(event.fields.stage) ?? "");
  return joined([
    joined(what, gap(1)),
    [span(as ? `as ${shortUser(as)}` : "", CYAN)],
    [span(ms === undefined || isSlow ? stage : shortDuration(ms), DIM)],
    [span(userAgent ? agentName(userAgent) : "", DIM)],
  ]);
}
