// Finds a shipper's fields from the index's mapping. A query on the wrong field finds nothing, and gives no error.
import { UserError } from "../../util/errors.ts";
import { asObject } from "../../util/json.ts";
import type { Address } from "./address.ts";
import type { Client } from "./client.ts";
import {
  AUDIT_PLACES,
  type FieldRole,
  NAME_ROLES,
  type NameRole,
  PARTIAL_FIELDS,
  RECORD_PLACES,
  USUAL_FIELDS,
} from "./roles.ts";

/** `exact` fields can be matched whole in some index, and `countable` ones can be counted by in all. */
export type NameFields = { paths: string[]; exact: string[]; countable: string[] };

export type Mapping = {
  time: string;
  /** Some of the indices have no such field. */
  isTimePartial: boolean;
  /** The fields that may hold a line, with their types in the various indices. */
  text: { path: string; types: string[] }[];
  /** The field that the user said holds the line. */
  namedText?: string;
  order: string[];
  names: Record<NameRole, NameFields>;
  /** Where there are audit records that were parsed, and where other JSON records. */
  auditPlaces: string[];
  recordPlaces: string[];
  partial: string[];
};

const DATE_TYPES = ["date", "date_nanos"];
const KEYWORD_TYPES = ["keyword", "constant_keyword", "wildcard"];
const TEXT_TYPES = ["text", "match_only_text", ...KEYWORD_TYPES];
const MOST_FIELDS_SHOWN = 30;

async function fieldsSeen(client: Client): Promise<string> {
  const { fields } = await client.get("_field_caps", { fields: "*" });
  const names = Object.entries(asObject(fields))
    .filter(([name, types]) => !(/^_|\.keyword$/.test(name) || "object" in asObject(types)))
    .map(([name]) => name)
    .sort((a, b) => a.split(".").length - b.split(".").length || a.localeCompare(b));
  const more = names.length > MOST_FIELDS_SHOWN ? ` and ${names.length - MOST_FIELDS_SHOWN} more` : "";
  return names.length > 0
    ? `its fields are ${names.slice(0, MOST_FIELDS_SHOWN).join(", ")}${more}`
    : "it has no fields yet";
}

export async function readMapping(client: Client, { fields: named, globs }: Address): Promise<Mapping> {
  const pathsOf = (role: FieldRole): readonly string[] => (named[role] ? [named[role]] : USUAL_FIELDS[role]);
  const asked = [
    ...(["time", "text", "order"] as const).flatMap(pathsOf),
    // The star takes in `.keyword`. Naming both would bring the URL near the engine's limit of 4 kB.
    ...NAME_ROLES.flatMap(pathsOf).map((path) => `${path}*`),
    ...AUDIT_PLACES.map((place) => `${place}auditID`),
    ...RECORD_PLACES.map((place) => `${place}msg`),
    ...PARTIAL_FIELDS,
  ];
  const { fields } = await client.get("_field_caps", { fields: asked.join(), include_unmapped: "true" });
  const allTypesOf = (path: string): string[] => Object.keys(asObject(asObject(fields)[path]));
  const typesOf = (path: string): string[] => allTypesOf(path).filter((type) => type !== "unmapped");
  const having = (types: string[], paths: readonly string[]): string[] =>
    paths.filter((path) => typesOf(path).some((type) => types.includes(type)));
  const lacks = async (role: FieldRole, what: string): Promise<UserError> =>
    new UserError(`${client.name} has no ${what}: name one with ?${role}-field=NAME; ${await fieldsSeen(client)}`);

  function nameFields(role: NameRole): NameFields {
    // A parsed record may have a `pod` or `host` of its own, which is not the one that wrote it.
    const present = having(TEXT_TYPES, pathsOf(role));
    const isShippers = (path: string): boolean => /^kubernetes\.|k8s/.test(path);
    const paths = role === "pod" && present.some(isShippers) ? present.filter(isShippers) : present;
    const exact = having(
      KEYWORD_TYPES,
      paths.flatMap((path) => [path, `${path}.keyword`]),
    );
    return {
      paths,
      exact,
      countable: exact.filter((path) => typesOf(path).every((type) => KEYWORD_TYPES.includes(type))),
    };
  }

  const [time] = having(DATE_TYPES, pathsOf("time"));
  if (!time) throw await lacks("time", `date field ${named.time ?? "that kaplore knows"}`);
  const text = having(TEXT_TYPES, pathsOf("text")).map((path) => ({ path, types: typesOf(path) }));
  const auditPlaces = AUDIT_PLACES.filter((place) => typesOf(`${place}auditID`).length > 0);
  const recordPlaces = RECORD_PLACES.filter((place) => typesOf(`${place}msg`).length > 0);
  if (text.length === 0 && (named.text || auditPlaces.length + recordPlaces.length === 0)) {
    throw await lacks("text", `text field ${named.text ?? "that kaplore knows"}`);
  }
  const order = pathsOf("order").filter((path) => typesOf(path).length > 0);
  if (named.order && order.length === 0) throw await lacks("order", `field ${named.order}`);
  const names = Object.fromEntries(NAME_ROLES.map((role) => [role, nameFields(role)])) as Mapping["names"];
  for (const role of NAME_ROLES) {
    const isNeeded = globs[role] || named[role] || (role === "pod" && names.pod.paths.length > 0);
    if (isNeeded && names[role].exact.length === 0) throw await lacks(role, `keyword field for the ${role}`);
  }
  const isTimePartial = allTypesOf(time).includes("unmapped");
  const partial = having(TEXT_TYPES, PARTIAL_FIELDS);
  return { time, isTimePartial, text, namedText: named.text, order, names, auditPlaces, recordPlaces, partial };
}
