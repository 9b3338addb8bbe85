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
  unescapedJson,
} from "./json-layout.ts";

const USER = objectOf({ username: CAPTURED_STRING, uid: STRING, groups: listOf(STRING), extra: mapOf(listOf(STRING)) });

/** What comes before the bodies. */
const HEAD =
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
  });
const BODY = /"re(?:quest|sponse)Object":/y;
const TIMESTAMP = String.raw`"([\w:.+-]*)"`;
const TAIL =
  membersOf({
    requestReceivedTimestamp: TIMESTAMP,
    stageTimestamp: TIMESTAMP,
    annotations: `(${mapOf(STRING)})`,
  }) + String.raw`(\})$`;
/** It stops at the first body, if there is one. `Audit` knows its groups by number. */
const RECORD = new RegExp(`${HEAD}(?:${TAIL})?`, "y");
const AFTER_BODIES = new RegExp(TAIL, "y");
const HEAD_GROUPS = 12;
const ANNOTATIONS_GROUP = 15;
const CLOSING_GROUP = 16;
/** A pattern keeps a way back for each item of a list, and would run out of room for them. */
const MOST_SCANNED = 2 ** 20;

/** Values as the groups of a pattern have them, from 1 on. */
type Captures = readonly (string | undefined)[];

const NO_ANNOTATIONS: JsonObject = {};
/** Most records have the annotations of many others. */
const annotationsByText = new Lasting<JsonObject>();

/** `Number` hashes its text first, which takes longer than looking it up. */
const statuses = new Lasting<number>();
const statusOf = (text: string): number => statuses.get(text, Number);

/** A value of the wrong type, or an empty string, counts as missing. */
export class Audit {
  readonly auditId: string | undefined;
  readonly stage: string | undefined;
  readonly url: string | undefined;
  readonly verb: string | undefined;
  readonly user: string | undefined;
  readonly impersonatedUser: string | undefined;
  readonly client: string | undefined;
  readonly userAgent: string | undefined;
  readonly namespace: string | undefined;
  readonly name: string | undefined;
  readonly message: string | undefined;
  readonly code: number | undefined;
  readonly receivedAt: string | undefined;
  readonly stagedAt: string | undefined;
  readonly #line: string;
  readonly #annotationsText: string | undefined;
  #annotations: JsonObject | undefined;
  #fields: JsonObject | undefined;

  constructor(line: string, groups: Captures, fields: JsonObject | undefined) {
    this.auditId = groups[1] || undefined;
    this.stage = groups[2] || undefined;
    this.url = groups[3] || undefined;
    this.verb = groups[4] || undefined;
    this.user = groups[5] || undefined;
    this.impersonatedUser = groups[6] || undefined;
    this.client = groups[7] || undefined;
    this.userAgent = groups[8] || undefined;
    this.namespace = groups[9] || undefined;
    this.name = groups[10] || undefined;
    this.message = groups[11] || undefined;
    this.code = groups[12] ? statusOf(groups[12]) : undefined;
    this.receivedAt = groups[13] || undefined;
    this.stagedAt = groups[14] || undefined;
    this.#line = line;
    this.#annotationsText = groups[15];
    this.#annotations = fields ? asObject(fields.annotations) : groups[15] ? undefined : NO_ANNOTATIONS;
    this.#fields = fields;
  }

  /** The whole record, which is slow to read. */
  get fields(): JsonObject {
    this.#fields ??= JSON.parse(this.#line) as JsonObject;
    return this.#fields;
  }

  /** Shared with other records, so never to be written to. */
  get annotations(): Readonly<JsonObject> {
    this.#annotations ??= annotationsByText.get(this.#annotationsText as string, JSON.parse);
    return this.#annotations;
  }

  get isWrite(): boolean {
    const { verb } = this;
    return (
      verb === "create" || verb === "update" || verb === "patch" || verb === "delete" || verb === "deletecollection"
    );
  }

  get requestObject(): unknown {
    return this.#body("requestObject");
  }

  get responseObject(): unknown {
    return this.#body("responseObject");
  }

  #body(key: string): unknown {
    return this.#fields || this.#line.includes(key) ? this.fields[key] : undefined;
  }
}

function scan(line: string): Audit | undefined {
  const groups = matchAt(RECORD, line, 0);
  if (!groups) return undefined;
  if (!groups[CLOSING_GROUP]) {
    let at = groups[0].length;
    while (at && matchesAt(BODY, line, at)) at = pastNested(line, BODY.lastIndex);
    const tail = at ? matchAt(AFTER_BODIES, line, at) : null;
    if (!tail) return undefined;
    for (let group = 1; group < tail.length; group++) groups[HEAD_GROUPS + group] = tail[group];
  }
  // Few records have an escape before their annotations.
  const backslash = line.indexOf("\\");
  if (backslash >= 0 && backslash < line.length - (groups[ANNOTATIONS_GROUP]?.length ?? 0))
    for (let group = 1; group <= HEAD_GROUPS; group++) groups[group] &&= unescapedJson(groups[group]);
  return new Audit(line, groups, undefined);
}

function parse(line: string): Audit | undefined {
  const fields = tryJson(line);
  if (!isObject(fields)) return undefined;
  const { auditID, stage, requestURI, verb, sourceIPs, userAgent, requestReceivedTimestamp, stageTimestamp } = fields;
  const users = [fields.user, fields.impersonatedUser].map((user) => asObject(user).username);
  const client = Array.isArray(sourceIPs) ? sourceIPs[0] : undefined;
  const { namespace, name } = asObject(fields.objectRef);
  const { message, code } = asObject(fields.responseStatus);
  // Some exports store every value as text.
  const status = typeof code === "number" ? String(code) : /^\d{3}$/.exec(asText(code) ?? "")?.[0];
  const head = ["", auditID, stage, requestURI, verb, ...users, client, userAgent, namespace, name, message, status];
  return new Audit(line, [...head, requestReceivedTimestamp, stageTimestamp].map(asText), fields);
}

/** Nothing if the line is not a JSON object. */
export const readAudit = (line: string): Audit | undefined =>
  (line.length < MOST_SCANNED ? scan(line) : undefined) ?? parse(line);
