// What a request's URL says about it.

export type Target = { namespace?: string; resource?: string; name?: string; subresource?: string };

const API_PATH =
  /^\/(?:api\/v1|apis\/[^/?]+\/[^/?]+)(?:\/watch)?(?:\/namespaces\/([^/?]+))?(?:\/([^/?]+))?(?:\/([^/?]+))?(?:\/([^/?]+))?/;

export function targetOf(url: string): Target {
  const match = API_PATH.exec(url);
  if (!match) return {};
  const namespace = match[1];
  const resource = match[2];
  const isTheNamespace = namespace && (!resource || resource === "status" || resource === "finalize");
  if (isTheNamespace) return { namespace, resource: "namespaces", name: namespace, subresource: resource };
  return { namespace, resource, name: match[3], subresource: match[4] };
}

/** Audit records and the names of traces say `create` where request lines say `POST`. */
const HTTP_VERBS = new Map([
  ["CREATE", "POST"],
  ["UPDATE", "PUT"],
  ["DELETECOLLECTION", "DELETE"],
]);

export function httpVerb(verb: string): string {
  const upper = verb.toUpperCase();
  return HTTP_VERBS.get(upper) ?? upper;
}

const WATCHING = /[?&]watch=(?:true|1)|\/v\w+\/watch\//;

/** Old request lines say `GET` for lists and watches too. */
export function refinedVerb(verb: string, url: string, { resource, name }: Target): string {
  if (verb !== "GET" || !resource) return verb;
  return WATCHING.test(url) ? "WATCH" : name ? verb : "LIST";
}

const STREAMING_SUBRESOURCES = new Set(["log", "exec", "attach", "portforward", "proxy"]);

/** A stream lasts for as long as its client wants, so its length is no sign of slowness. */
export const isStream = (verb: string, subresource = ""): boolean =>
  verb === "WATCH" || verb === "CONNECT" || STREAMING_SUBRESOURCES.has(subresource);

/** `kubectl/v1.34.3 (linux/amd64) kubernetes/5d1c0e7` is `kubectl`. */
export const agentName = (userAgent: string): string => userAgent.split(/[/ ]/, 1)[0] || userAgent;
