// An audit record's values. The server writes its keys in one order, so one pattern checks a record and finds them all,
// in a third of the time of `JSON.parse`. That is left for other writers' records, and for the bodies.
import { asObject, asText, isObject, type JsonObject, tryJson } from "../util/json.ts";
import { matchAt, matchesAt } from "../util/matching.ts";
import { Lasting } from "../util/recent.ts";
import {
  CAPTURED_STRING,
  LEAF,
  listOf,
  mapOf,
  membersOf,
  NUMBER,
  objectOf,
  pastNested,
  STRING,
  stringValue,
} from "./json-layout.ts";

const USER = objectOf({ username: CAPTURED_STRING, uid: STRING, groups: listOf(STRING), extra: mapOf(listOf(STRING)) });

/** What comes before the bodies. `Audit` knows its groups by number. */
const HEAD = new RegExp(
  String.raw`\{` +
    membersOf({
      kind: '"Event"',
      apiVersion: STRING,
      level: STRING,
      auditID: CAPTURED_STRING,
      stage: CAPTURED_STRING,
      requestURI: CAPTURED_STRING,
      verb: CAPTURED_STRING,
      user: USER,
      impersonatedUser: USER,
      sourceIPs: String.raw`\[${CAPTURED_STRING}(?:,${STRING})*\]`,
      userAgent: CAPTURED_STRING,
      objectRef: objectOf({
        resource: STRING,
        namespace: CAPTURED_STRING,
        name: CAPTURED_STRING,
        uid: STRING,
        apiGroup: STRING,
        apiVersion: STRING,
        resourceVersion: STRING,
        subresource: STRING,
      }),
      responseStatus: objectOf({
        metadata: LEAF,
        status: STRING,
        message: CAPTURED_STRING,
        reason: STRING,
        details: mapOf(LEAF),
        code: `(${NUMBER})`,
      }),
    }),
  "y",
);
const BODY = /"re(?:quest|sponse)Object":/y;
const TAIL = new RegExp(
  membersOf({
    requestReceivedTimestamp: CAPTURED_STRING,
    stageTimestamp: CAPTURED_STRING,
    annotations: `(${mapOf(STRING)})`,
  }) + String.raw`\}$`,
  "y",
);
/** A pattern keeps a way back for each item of a list, and would run out of room for them. */
const MOST_SCANNED = 2 ** 20;

type Captures = RegExpExecArray | null;

const NO_ANNOTATIONS: JsonObject = {};
/** Most records have the annotations of many others. */
const annotationsByText = new Lasting<JsonObject>();

/** Each value is read when it is asked for. One of the wrong type, or an empty string, counts as missing. */
export class Audit {
  readonly #line: string;
  /** The groups of the two patterns. A record that they do not fit has `#fields` from the start. */
  readonly #head: Captures;
  readonly #tail: Captures;
  #fields: JsonObject | undefined;

  constructor(line: string, head: Captures, tail: Captures, fields?: JsonObject) {
    this.#line = line;
    this.#head = head;
    this.#tail = tail;
    this.#fields = fields;
  }

  /** The whole record, which is slow to read. */
  get fields(): JsonObject {
    this.#fields ??= JSON.parse(this.#line) as JsonObject;
    return this.#fields;
  }

  get auditId(): string | undefined {
    return this.#text(this.#head, 1, "auditID");
  }

  get stage(): string | undefined {
    return this.#text(this.#head, 2, "stage");
  }

  get url(): string | undefined {
    return this.#text(this.#head, 3, "requestURI");
  }

  get verb(): string | undefined {
    return this.#text(this.#head, 4, "verb");
  }

  get user(): string | undefined {
    return this.#text(this.#head, 5, "user", "username");
  }

  get impersonatedUser(): string | undefined {
    return this.#text(this.#head, 6, "impersonatedUser", "username");
  }

  get client(): string | undefined {
    if (this.#head) return stringValue(this.#head[7]) || undefined;
    const { sourceIPs } = this.fields;
    return Array.isArray(sourceIPs) ? asText(sourceIPs[0]) : undefined;
  }

  get userAgent(): string | undefined {
    return this.#text(this.#head, 8, "userAgent");
  }

  get namespace(): string | undefined {
    return this.#text(this.#head, 9, "objectRef", "namespace");
  }

  get name(): string | undefined {
    return this.#text(this.#head, 10, "objectRef", "name");
  }

  get message(): string | undefined {
    return this.#text(this.#head, 11, "responseStatus", "message");
  }

  get receivedAt(): string | undefined {
    return this.#text(this.#tail, 1, "requestReceivedTimestamp");
  }

  get stagedAt(): string | undefined {
    return this.#text(this.#tail, 2, "stageTimestamp");
  }

  get code(): number | undefined {
    if (this.#head) return this.#head[12] ? Number(this.#head[12]) : undefined;
    const { code } = asObject(this.fields.responseStatus);
    return typeof code === "number" ? code : undefined;
  }

  /** Shared with other records, so never to be written to. */
  get annotations(): Readonly<JsonObject> {
    if (!this.#tail) return asObject(this.fields.annotations);
    return this.#tail[3] ? annotationsByText.get(this.#tail[3], JSON.parse) : NO_ANNOTATIONS;
  }

  get requestObject(): unknown {
    return this.#body("requestObject");
  }

  get responseObject(): unknown {
    return this.#body("responseObject");
  }

  #text(groups: Captures, group: number, key: string, inner?: string): string | undefined {
    if (groups) return stringValue(groups[group]) || undefined;
    return asText(inner ? asObject(this.fields[key])[inner] : this.fields[key]);
  }

  #body(key: string): unknown {
    return this.#head && !this.#line.includes(key, this.#head[0].length) ? undefined : this.fields[key];
  }
}

function scan(line: string): Audit | undefined {
  const head = matchAt(HEAD, line, 0);
  let at = head ? head[0].length : 0;
  while (at && matchesAt(BODY, line, at)) at = pastNested(line, BODY.lastIndex);
  const tail = at ? matchAt(TAIL, line, at) : null;
  return tail ? new Audit(line, head, tail) : undefined;
}

/** Nothing if the line is not a JSON object. */
export function readAudit(line: string): Audit | undefined {
  const scanned = line.length < MOST_SCANNED ? scan(line) : undefined;
  if (scanned) return scanned;
  const fields = tryJson(line);
  return isObject(fields) ? new Audit(line, null, null, fields) : undefined;
}
