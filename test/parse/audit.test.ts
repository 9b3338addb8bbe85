import fc from "fast-check";
import { afterEach, expect, test, vi } from "vitest";
import { readAudit } from "../../src/parse/audit.ts";
import { pastNested } from "../../src/parse/json-layout.ts";
import { isObject, tryJson } from "../../src/util/json.ts";
import { auditRecord, eventOf } from "../support/logs.ts";

const RUNS = { seed: 16, numRuns: 1500 };
const KEYS = ["user", "username", "verb", "code", "name", "annotations", "stageTimestamp", "requestObject", "a"];
const PIECES = [
  "a",
  "get",
  "é",
  "😀",
  '"',
  "\\",
  "/",
  "&",
  "\n",
  "\u0001",
  "{",
  "}",
  "]",
  ",",
  '","verb":"x',
  "\\u0041",
];

const text = fc.array(fc.constantFrom(...PIECES), { maxLength: 3 }).map((pieces) => pieces.join(""));
const { nested } = fc.letrec((tie) => ({
  value: fc.oneof({ maxDepth: 4 }, text, fc.constantFrom(null, true, 0, -1.5, 1e21), tie("nested")),
  nested: fc.oneof(
    fc.array(tie("value"), { maxLength: 3 }),
    fc.dictionary(fc.constantFrom(...KEYS), tie("value"), { maxKeys: 3 }),
  ),
}));
const some = (members) => fc.record(members, { requiredKeys: [] });
const texts = (...keys) => Object.fromEntries(keys.map((key) => [key, text]));
const user = some({ ...texts("username", "uid"), groups: fc.array(text), extra: fc.dictionary(text, fc.array(text)) });

/** With its keys in the server's order. */
const record = some({
  kind: fc.constant("Event"),
  ...texts("apiVersion", "level", "auditID", "stage", "requestURI", "verb"),
  user,
  impersonatedUser: user,
  sourceIPs: fc.array(text, { minLength: 1, maxLength: 2 }),
  userAgent: text,
  objectRef: some(texts("resource", "namespace", "name", "uid", "apiGroup", "subresource")),
  responseStatus: some({
    metadata: fc.constant({}),
    ...texts("status", "message", "reason"),
    details: fc.dictionary(text, text, { maxKeys: 2 }),
    code: fc.constantFrom(0, 200, 503),
  }),
  requestObject: nested,
  responseObject: nested,
  requestReceivedTimestamp: fc.constantFrom("2026-03-04T10:15:02.123456Z", ""),
  stageTimestamp: fc.constant("2026-03-04T12:15:03+02:00"),
  annotations: fc.dictionary(text, text, { maxKeys: 2 }),
});

/** As Go writes it. */
const written = (value) => JSON.stringify(value).replaceAll("&", "\\u0026");

const shuffled = record.chain((whole) => {
  const members = Object.entries(whole);
  return fc.shuffledSubarray(members, { minLength: members.length }).map((each) => written(Object.fromEntries(each)));
});
const mistyped = fc
  .tuple(record, fc.constantFrom(...KEYS, "sourceIPs", "objectRef", "responseStatus"), fc.oneof(nested, text, fc.nat()))
  .map(([whole, key, value]) => written({ ...whole, [key]: value }));
const repeated = fc.tuple(record, record).map(([a, b]) => `${written(a).slice(0, -1)},${written(b).slice(1)}`);
const damaged = (lines) =>
  fc
    .tuple(lines, fc.nat(), fc.constantFrom(0, 1, 2, 9, 1e4), fc.constantFrom("", " ", ":", "[", "0", ...PIECES))
    .map(([line, at, cut, added]) => line.slice(0, at % line.length) + added + line.slice((at % line.length) + cut));

const string = (value) => (typeof value === "string" && value) || undefined;

function expectedOf(json) {
  return {
    auditId: string(json.auditID),
    stage: string(json.stage),
    url: string(json.requestURI),
    verb: string(json.verb),
    user: string(json.user?.username),
    impersonatedUser: string(json.impersonatedUser?.username),
    client: Array.isArray(json.sourceIPs) ? string(json.sourceIPs[0]) : undefined,
    userAgent: string(json.userAgent),
    namespace: string(json.objectRef?.namespace),
    name: string(json.objectRef?.name),
    message: string(json.responseStatus?.message),
    code: typeof json.responseStatus?.code === "number" ? json.responseStatus.code : undefined,
    receivedAt: string(json.requestReceivedTimestamp),
    stagedAt: string(json.stageTimestamp),
    annotations: isObject(json.annotations) ? json.annotations : {},
    requestObject: json.requestObject,
    responseObject: json.responseObject,
    fields: json,
  };
}

afterEach(() => vi.restoreAllMocks());

test.each([
  ["in the server's order", record.map(written)],
  ["in any order", shuffled],
  ["with a value of the wrong type", mistyped],
  ["with repeated keys", repeated],
  ["with escaped keys", record.map((whole) => written(whole).replace('"user', '"\\u0075ser'))],
  ["that is damaged", damaged(record.map(written))],
])("a record %s reads as JSON.parse has it", (_, lines) => {
  const agrees = (line) => {
    const [json, audit] = [tryJson(line), readAudit(line)];
    if (!isObject(json)) return void expect(audit).toBeUndefined();
    const expected = expectedOf(json);
    expect(Object.fromEntries(Object.keys(expected).map((key) => [key, audit[key]]))).toEqual(expected);
  };
  fc.assert(fc.property(lines, agrees), RUNS);
});

test("a record in the server's order is not parsed whole, even if it has bodies", () => {
  const parse = vi.spyOn(JSON, "parse");
  for (const line of fc.sample(record.map(written), { ...RUNS, numRuns: 300 })) {
    expect(readAudit(line)).toBeDefined();
  }
  expect(parse.mock.calls.filter(([json]) => json[0] !== '"')).toEqual([]);
});

test("a body passes only if it is JSON", () => {
  const agrees = (body) => {
    const isPassed = pastNested(`${body}}`, 0) === body.length && body !== "";
    return !isPassed || tryJson(body) !== undefined;
  };
  fc.assert(fc.property(damaged(nested.map(written)), agrees), { ...RUNS, numRuns: 10_000 });
});

test.each([
  ["deep", "[".repeat(200_000) + "]".repeat(200_000)],
  ["long", JSON.stringify(new Array(500_000).fill(1))],
  ["very long", JSON.stringify(new Array(4_000_000).fill(1))],
  ["heavily escaped", JSON.stringify(["\n".repeat(500_000)])],
])("a %s body is stepped over", (_, body) => {
  expect(readAudit(`{"verb":"get","responseObject":${body},"stageTimestamp":"late"}`).stagedAt).toBe("late");
});

test("a status that an export stored as text is still a status", () => {
  expect(readAudit('{"kind":"Event","verb":"get","responseStatus":{"code":"403"}}').code).toBe(403);
});

test("a record that kept the comma of its array is still a request", async () => {
  const line = auditRecord("a", 1, 2);
  const { request } = await eventOf(line);
  expect(request.auditId).toBe("a");
  expect((await eventOf(line.replace(/\n$/, ",\n"))).request).toEqual(request);
});
