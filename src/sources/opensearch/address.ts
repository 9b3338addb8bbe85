// `opensearch://HOST[:PORT]/INDEX[?pod=GLOB&…]`
import { UserError } from "../../util/errors.ts";
import { FIELD_ROLES, type FieldRole, NAME_ROLES, type NameRole } from "./roles.ts";

export type Address = {
  /** The input as it was given, less its query. It holds no credentials. */
  name: string;
  /** The server, with any path that a proxy puts before the index. */
  base: URL;
  /** An index, alias or data stream, a pattern, or several with commas between. */
  index: string;
  /** The documents to read: globs, of which one must match for each role. */
  globs: Partial<Record<NameRole, string[]>>;
  /** The fields that the user has named. */
  fields: Partial<Record<FieldRole, string>>;
};

const FORM = "opensearch://HOST[:PORT]/INDEX[?pod=GLOB]";
const USUAL_PORT = "9200";

function readParameters(name: string, parameters: URLSearchParams): Pick<Address, "globs" | "fields"> {
  const read: Pick<Address, "globs" | "fields"> = { globs: {}, fields: {} };
  for (const [key, value] of parameters) {
    const picked = NAME_ROLES.find((role) => role === key);
    const named = FIELD_ROLES.find((role) => `${role}-field` === key);
    if (picked) read.globs[picked] = [...(read.globs[picked] ?? []), ...value.split(",")];
    else if (named) read.fields[named] = value;
    else throw new UserError(`${name} takes no ${key}: give ${NAME_ROLES.join(", ")}, or a field as in text-field=log`);
    if (!value) throw new UserError(`${name}: give a value after ${key}=`);
  }
  return read;
}

export function parseAddress(spec: string): Address {
  const [, isPlain, authority, rest] = /^opensearch(\+http)?:\/\/([^/?]*)(.*)$/s.exec(spec) ?? [];
  // A password may hold a slash or a question mark, so an @ is let pass only in a parameter's value.
  if (/^[^=]*@/.test(spec) || authority.includes("@")) {
    throw new UserError("a URL must not hold credentials: set OPENSEARCH_USERNAME and OPENSEARCH_PASSWORD");
  }
  const port = /:\d+$|\.amazonaws\.com$/.test(authority) ? "" : `:${USUAL_PORT}`;
  const written = `${isPlain ? "http" : "https"}://${authority}${port}${rest}`;
  if (!(authority && URL.canParse(written))) throw new UserError(`that is not an OpenSearch URL: give ${FORM}`);
  const url = new URL(written);
  const name = spec.replace(/\/*(?:\?.*)?$/s, "");
  const [, folder, index] = /^(.*\/)([^/]+)\/*$/.exec(url.pathname) ?? [];
  if (!index) throw new UserError(`${name} names no index: give ${FORM}, as in ${name}/logstash-*`);
  return { name, base: new URL(url.origin + folder), index, ...readParameters(name, url.searchParams) };
}
