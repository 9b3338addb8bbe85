// One write to an object, as its fullest record tells it.
import type { LogEvent } from "../../parse/event.ts";
import type { EventRef } from "../../store/order.ts";
import { asObject, asText } from "../../util/json.ts";
import { type FieldChange, withCredentialsMasked, withDataHidden } from "./changes.ts";
import type { KnownObject } from "./known-object.ts";

/** All but `event` is what `kaplore history -o json` prints. */
export type ObjectWrite = {
  event: EventRef;
  time: string | null;
  verb: string;
  subresource?: string;
  user: string | null;
  as?: string;
  client?: string;
  userAgent?: string;
  code: number | null;
  /** Why it failed. */
  reason?: string;
  dryRun?: true;
  /** It deleted the whole collection, or with `selector` those that matched. */
  collection?: true;
  selector?: string;
  auditId?: string;
  /** Missing where the log does not tell. Empty for a write that made, deleted or failed to change the object. */
  changes?: FieldChange[];
  /** The audit level that would have shown its changes. */
  needsLevel?: "RequestResponse";
};

/** Whether a delete of a collection answered with the list of what it deleted, and the object is not in it. */
export function spared({ fields }: LogEvent, name: string): boolean {
  const { items } = asObject(fields.responseObject);
  return Array.isArray(items) && !items.some((item) => asObject(asObject(item).metadata).name === name);
}

/** All that a write's record says, but for what it changed. */
function describeWrite(ref: EventRef, { time, request, fields }: LogEvent): ObjectWrite {
  const { verb = "", resource, subresource, name, url = "", user, client, userAgent, code, auditId } = request ?? {};
  const parameters = new URLSearchParams(url.includes("?") ? url.slice(url.indexOf("?")) : "");
  const status = asObject(fields.responseStatus);
  // The server's message can quote the body.
  const message = resource === "secrets" ? undefined : asText(status.message);
  const isCollection = verb === "DELETE" && !name;
  const selectors = [...parameters.getAll("labelSelector"), ...parameters.getAll("fieldSelector")];
  const isDryRun =
    parameters.has("dryRun") || (verb === "DELETE" && Array.isArray(asObject(fields.requestObject).dryRun));
  return {
    event: ref,
    time,
    verb,
    subresource,
    user: user ?? null,
    as: asText(asObject(fields.impersonatedUser).username),
    client,
    userAgent,
    code: code ?? null,
    reason: (code ?? 0) >= 400 ? (message ?? asText(status.reason)) : undefined,
    dryRun: isDryRun || undefined,
    collection: isCollection || undefined,
    selector: (isCollection && selectors.join(",")) || undefined,
    auditId,
    changes: [],
  };
}

/** Is given each write's fullest record, oldest first, and keeps `known` up to date. */
export function readWrite(ref: EventRef, event: LogEvent, known: KnownObject): ObjectWrite {
  const write = describeWrite(ref, event);
  const { verb, subresource, code, dryRun } = write;
  const { requestObject: request, responseObject: response } = event.fields;
  const isRefused = code !== null && code >= 400 && code < 500;
  if (dryRun || isRefused || subresource === "token") return write;
  // A write that timed out, or whose answer was never logged, may or may not have been stored.
  const isInDoubt = code === null || code >= 500;
  // An eviction or a binding is posted to the object, but is not the object.
  const hasOwnBody = verb !== "DELETE" && !(verb === "POST" && subresource);
  const isNew = verb === "POST" || code === 201;
  if (isInDoubt || !hasOwnBody || isNew) known.forget();
  if (isInDoubt) return { ...write, changes: undefined };
  if (!hasOwnBody) return write;
  const changes = known.apply({ isPatch: verb === "PATCH" || verb === "APPLY", subresource, request, response });
  if (isNew) return write;
  if (changes)
    return {
      ...write,
      changes: changes.map(event.request?.resource === "secrets" ? withDataHidden : withCredentialsMasked),
    };
  return { ...write, changes, needsLevel: request || response ? undefined : "RequestResponse" };
}
