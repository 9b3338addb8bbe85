// One object's life: each write to it, once, oldest first.
import { isResourceNamed, type ObjectName } from "../../kube/objects.ts";
import type { LogEvent } from "../../parse/event.ts";
import { indexesIn } from "../../query/mask.ts";
import type { Selection } from "../../query/selection.ts";
import type { ColumnName } from "../../store/columns.ts";
import type { Field } from "../../store/fields.ts";
import { compareEvents, type EventPosition, isKept, positionIn, timeOf } from "../../store/order.ts";
import { coded, traitsOf } from "../../store/read-column.ts";
import { readEvent } from "../../store/read-event.ts";
import type { Segment } from "../../store/segment.ts";
import { TRAITS } from "../../store/traits.ts";
import { Analysis } from "../analysis.ts";
import { JOIN_COLUMNS, joinRequests, type RequestRecords, requestRecords } from "../join-requests.ts";
import { KnownObject } from "./known-object.ts";
import { type ObjectWrite, readWrite, spared } from "./writes.ts";

export type ObjectHistory = {
  writes: ObjectWrite[];
  /** If the name fits objects in several namespaces, these are they, and there are no writes. */
  candidates: ObjectName[];
};

export const HISTORY_COLUMNS: readonly ColumnName[] = [
  ...JOIN_COLUMNS,
  "verb",
  "group",
  "resource",
  "namespace",
  "name",
];

/** `writes` is the mask of the records that may be about the object, whether or not they match the query. */
type HistoryPart = RequestRecords & { writes: Uint8Array };

/** The object of an event's request, if it names one. */
export function objectOf({ request, namespace }: LogEvent): ObjectName | undefined {
  const { resource, name } = request ?? {};
  if (!resource || !name) return undefined;
  return {
    resource,
    namespace: resource === "namespaces" ? undefined : (namespace ?? undefined),
    name: decodedName(name),
  };
}

/** A URL has the colons of `system:node` escaped, by some clients. */
const decodedName = (name: string): string => name.replace(/%3A/gi, ":");

function valueAt(segment: Segment, field: Field, index: number): string | null {
  const { ids, values } = coded(segment, field);
  return values[ids[index]];
}

function writesTo(object: ObjectName, segment: Segment): Uint8Array {
  const resources = coded(segment, "resource");
  const isResource = resources.values.map((resource) => isResourceNamed(resource, object.resource));
  return traitsOf(segment).map((traits, index) => {
    if (!(traits & TRAITS.write) || !isResource[resources.ids[index]]) return 0;
    const [verb, group, namespace, name] = (["verb", "group", "namespace", "name"] as const).map((field) =>
      valueAt(segment, field, index),
    );
    if ((object.group && group !== object.group) || (object.namespace && namespace !== object.namespace)) return 0;
    return Number(name === null ? verb === "DELETECOLLECTION" : decodedName(name) === object.name);
  });
}

function conclude(parts: HistoryPart[], object: ObjectName): ObjectHistory {
  // What a write changed depends on the one before it, so all are read, and then the query chooses among them.
  const all = joinRequests(parts.map((part) => ({ ...part, mask: part.writes, exclusions: undefined }))).counted;
  const matching = joinRequests(parts).counted;
  const records = all
    .flatMap(({ segment, mask }, part) =>
      Array.from(indexesIn(mask), (index) => ({
        ...positionIn(segment, index),
        isMatch: matching[part].mask[index] === 1,
      })),
    )
    .filter(isKept)
    .sort((a, b) => timeOf(a) - timeOf(b) || compareEvents(a, b));
  const namespaceOf = ({ segment, index }: EventPosition): string | null => valueAt(segment, "namespace", index);
  const named = records.filter(({ segment, index }) => valueAt(segment, "name", index) !== null);
  const namespaces = object.namespace ? [object.namespace] : [...new Set(named.map(namespaceOf))];
  if (namespaces.length > 1)
    return { writes: [], candidates: namespaces.map((each) => ({ ...object, namespace: each ?? undefined })) };
  const known = new KnownObject();
  const writes = records
    .filter((record) => namespaceOf(record) === (namespaces[0] ?? null))
    .flatMap(({ input, ordinal, isMatch }) => {
      const { event } = readEvent({ input, ordinal });
      if (!event.request?.name && spared(event, object.name)) return [];
      const write = readWrite({ input, ordinal }, event, known);
      return isMatch ? [write] : [];
    });
  return { writes, candidates: [] };
}

export const historyOf = (
  selection: Selection,
  object: ObjectName,
  options: { onlyAtEnd?: boolean } = {},
): Analysis<ObjectHistory, HistoryPart> =>
  new Analysis(
    selection,
    {
      columns: HISTORY_COLUMNS,
      partOf: (matches) => ({ ...requestRecords(selection, matches), writes: writesTo(object, matches.segment) }),
      conclude: (parts) => conclude(parts, object),
    },
    options,
  );
