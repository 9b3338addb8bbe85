// What a request's URL says about it.
import { Lasting } from "../util/recent.ts";

export type Target = Readonly<Record<"resource" | "name" | "subresource", string | undefined>>;

export const NO_TARGET: Target = { resource: undefined, name: undefined, subresource: undefined };

const API_PATH =
  /^\/(?:api\/v1|apis\/[^/?]+\/[^/?]+)(?:\/watch)?(?:\/namespaces\/([^/?]+))?(?:\/([^/?]+))?(?:\/([^/?]+))?(?:\/([^/?]+))?/;

export function targetOf(url: string): Target {
  const match = API_PATH.exec(url);
  if (!match) return NO_TARGET;
  const namespace = match[1];
  const resource = match[2];
  const isTheNamespace = namespace && (!resource || resource === "status" || resource === "finalize");
  if (isTheNamespace) return { resource: "namespaces", name: namespace, subresource: resource };
  return { resource, name: match[3], subresource: match[4] };
}

const API_GROUP = /^\/(?:api\/v1|apis\/([^/?]+))/;

/** Nothing for a URL outside the API, such as `/healthz`. */
export function groupOf(url: string): string | undefined {
  const match = API_GROUP.exec(url);
  return match ? (match[1] ?? "core") : undefined;
}

/** Audit records and the names of traces say `create` where request lines say `POST`. */
const HTTP_VERBS = new Map([
  ["CREATE", "POST"],
  ["UPDATE", "PUT"],
  ["DELETECOLLECTION", "DELETE"],
  ["WATCHLIST", "WATCH"],
]);

const httpVerbs = new Lasting<string>();

function findHttpVerb(verb: string): string {
  const upper = verb.toUpperCase();
  return HTTP_VERBS.get(upper) ?? upper;
}

export const httpVerb = (verb: string): string => httpVerbs.get(verb, findHttpVerb);

/** The server takes any value but `false` and `0` for true, in any letter case. Python's client sends `True`. */
const WATCHING = /[?&]watch(?:=(?!(?:[Ff][Aa][Ll][Ss][Ee]|0)(?:&|$))|&|$)|\/v\w+\/watch\//;

/** Old request lines say `GET` for lists and watches too. */
export function verbOfGet(url: string): string {
  const { resource, name } = targetOf(url);
  return !resource ? "GET" : url.includes("watch") && WATCHING.test(url) ? "WATCH" : name ? "GET" : "LIST";
}

const STREAMING_SUBRESOURCES = ["log", "exec", "attach", "portforward", "proxy"];
/** Saves taking nearly every other URL apart. */
const MAY_STREAM = new RegExp(`watch|/(?:${STREAMING_SUBRESOURCES.join("|")})`);

/** A stream lasts for as long as its client wants, so its length is no sign of slowness. */
export function isStream(verb: string, url: string): boolean {
  if (verb === "WATCH" || verb === "CONNECT") return true;
  if (!MAY_STREAM.test(url)) return false;
  if (verb === "GET" && verbOfGet(url) === "WATCH") return true;
  return STREAMING_SUBRESOURCES.includes(targetOf(url).subresource ?? "");
}

/** `kubectl/v1.34.3 (linux/amd64) kubernetes/5d1c0e7` is `kubectl`. */
export function agentName(userAgent: string): string {
  const end = userAgent.search(/[/ ]/);
  return end > 0 ? userAgent.slice(0, end) : userAgent;
}
