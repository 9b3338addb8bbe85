// Listings of API objects, as `kubectl get` and `cluster-info dump` write them. Pods and events are evidence, and the
// other objects say nothing about what happened.
import { clusterEventLine, podStatusLines } from "../../kube/pod-status.ts";
import { asObject, asText, isObject, type JsonObject, tryJson } from "../../util/json.ts";
import type { Layer } from "../wrappers/layer.ts";
import { ENVELOPE_WRAPPER } from "../wrappers/open-envelope.ts";

const OBJECT_KEYS = ["apiVersion", "spec", "status", "data", "involvedObject", "regarding"];

/** Rows of an export, and old audit events, can have `metadata` too. */
const isApiObject = (object: JsonObject): boolean =>
  isObject(object.metadata) &&
  (asText(object.metadata.name) ? OBJECT_KEYS.some((key) => key in object) : "items" in object);

function linesOf(object: JsonObject, isListed: boolean): string[] | undefined {
  const { kind, status } = object;
  if (object.involvedObject || object.regarding) return [clusterEventLine(object)];
  // The items of a typed list state no kind.
  if (kind === "Pod" || "containerStatuses" in asObject(status) || "initContainerStatuses" in asObject(status)) {
    return podStatusLines(object);
  }
  return isListed || asText(kind)?.endsWith("List") ? [] : undefined;
}

/** The events that an API object gives. Nothing if this is no such object, or is a lone one of another kind. */
export function evidenceIn(object: unknown, isListed: boolean): Layer[] | undefined {
  if (!isObject(object) || !isApiObject(object)) return undefined;
  return linesOf(object, isListed)?.map((text, index) => ({
    wrapper: ENVELOPE_WRAPPER,
    text,
    source: "",
    time: asText(asObject(tryJson(text)).ts),
    partial: false,
    ambiguous: false,
    isEvent: true,
    isSearchResult: true,
    sequence: index,
  }));
}
