// What needs no engine: the URL, the range and what a query lets an engine leave out.
import { expect, test } from "vitest";
import { parseQuery } from "../../src/query/grammar.ts";
import { wantedMatches } from "../../src/query/wanted.ts";
import { rangeToFetch } from "../../src/sources/engine/range.ts";
import { parseAddress } from "../../src/sources/opensearch/address.ts";

const wantedBy = (text: string) => wantedMatches(parseQuery(text, { fuzzy: false }));

test.for([
  ["Webhook -timeout", { words: ["webhook"] }],
  ['"dial tcp 10.0.0.1:443" a', { words: ["dial", "tcp", "10.0.0.1:443"] }],
  ['"verb":"list"', { words: ["verb", "list"] }],
  ["shop/cart cafe\u0301s ^Mabc", { words: ["shop", "cart", "caf", "abc"] }],
  ["etcd OR webhook re:lease", { words: [] }],
  [
    "program:ETCD host:cp*,db severity:warn,err",
    { programs: ["etcd"], hosts: ["cp*", "db"], severities: ["warning", "error"] },
  ],
  [
    "-program:etcd host:cp1,(none) (severity:error OR slow)",
    { programs: undefined, hosts: undefined, severities: undefined },
  ],
  ["since:10m -until:5m", { bounds: [{ kind: "since", moment: { ago: 600_000 } }] }],
] as const)("an engine is told only what every match of %s has", ([text, wanted]) => {
  expect(wantedBy(text)).toMatchObject(wanted);
});

test("a fuzzy word needs every line", () => {
  expect(wantedBy("~webhok etcd")).toEqual({ bounds: [] });
});

test.for([
  ["", undefined, "04T11:00", "04T12:00", "its newest line"],
  ["since:10m", undefined, "04T11:48", "04T12:00", undefined],
  ["until:09:00", undefined, "04T08:00", "04T09:02", "2026-03-04T09:00:00Z"],
  ["since:23:00 until:01:00", undefined, "03T22:58", "04T01:02", undefined],
  ["since:09:00", "Asia/Tokyo", "03T23:58", "04T12:00", undefined],
  ["during:04:00", undefined, "04T03:30", "04T04:30", "2026-03-04T04:30:00Z"],
])("the range for %j in %s", ([text = "", tz, start, end, said]) => {
  const at = (time?: string) => Date.parse(`2026-03-${time}Z`);
  const notes: string[] = [];
  const context = { wanted: { ...wantedBy(text), tz }, follow: false, notes, losses: [], signal: AbortSignal.abort() };
  expect(rangeToFetch("logs", { start: at("01T00:00"), end: at("04T12:00") }, context)).toEqual({
    start: at(start),
    end: at(end),
  });
  expect(notes).toEqual(said ? [expect.stringContaining(`the hour before ${said}`)] : []);
});

test.for([
  ["opensearch://logs.example/app-*", "https://logs.example:9200/"],
  ["opensearch://logs.example:443/os/app-*/?pod=a@b", "https://logs.example/os/"],
  ["opensearch://search-x.eu-west-1.es.amazonaws.com/app-*", "https://search-x.eu-west-1.es.amazonaws.com/"],
  ["opensearch+http://[::1]/app-*", "http://[::1]:9200/"],
])("%s is at %s", ([spec, base]) => {
  const address = parseAddress(spec);
  expect([address.base.href, address.index]).toEqual([base, "app-*"]);
});

test.for([
  ["opensearch://dana:s3/cr?et@logs.example/app", /^a URL must not hold credentials: [A-Za-z_ ]+$/],
  ["opensearch://dana:s3=et@logs.example/app", /^a URL must not hold credentials: [A-Za-z_ ]+$/],
  ["opensearch://logs.example", /names no index/],
  ["opensearch:///app", /not an OpenSearch URL/],
  ["opensearch://logs.example/app?pods=x", /takes no pods/],
  ["opensearch://logs.example/app?pod=", /give a value/],
] as const)("%s is refused", ([spec, message]) => {
  expect(() => parseAddress(spec)).toThrow(message);
});
