import fc from "fast-check";
import { expect, test } from "vitest";
import { namespaceInKey, namespaceInText } from "../../src/kube/namespaces.ts";
import { readStructured } from "../../src/parse/pairs.ts";
import { ParsedEvent } from "../../src/parse/parsed-event.ts";
import { readRecord } from "../../src/parse/record.ts";
import { templateOf } from "../../src/parse/template.ts";
import { readDuration } from "../../src/util/go.ts";
import { auditRecord, eventOf, eventsOf, klog, requestLine } from "../support/logs.ts";

test.each([
  ['"Lease renewed" lease="shop/cart" attempt=3 ok=true', { lease: "shop/cart", attempt: 3, ok: true }],
  ['"Lease renewed" ips={"IPv4":"10.0.0.9"} n=1', { ips: { IPv4: "10.0.0.9" }, n: 1 }],
  [
    '"Lease renewed" ips=map[IPv4:10.0.0.9 b:"]"] to=&{Name:x Port:1}',
    { ips: 'map[IPv4:10.0.0.9 b:"]"]', to: "&{Name:x Port:1}" },
  ],
  ['"Lease renewed" err="a \\"b\\"\\n\\x41\\u00e9"', { err: 'a "b"\nAé' }],
  ['"Lease renewed" err=<\n\tone > two\n\t three\n > logger="x"', { err: "one > two\n three", logger: "x" }],
  ['"Lease renewed" err=< \n\tone > a=b\n\t three\n > logger="x"', { err: "one > a=b\n three", logger: "x" }],
  ['"Lease renewed" err=< one > two three > logger="x"', { err: "one > two three", logger: "x" }],
])("structured: %s", (body, fields) => {
  expect(readStructured(body)).toEqual({ message: "Lease renewed", fields });
});

test("a space after the `<` of a value of several lines does not change the pattern", () => {
  const patternOf = (opening) => {
    const line = `E0304 10:15:02.000000       1 a.go:1] "Sync failed" err=${opening}\n\tno route\n >`;
    return templateOf(new ParsedEvent(readRecord(line), null));
  };
  expect([patternOf("<"), patternOf("< ")]).toEqual(["Sync failed: no route", "Sync failed: no route"]);
});

test("free text may begin with a quoted word", () => {
  expect(readStructured('"cart" failed with a=b')).toBeUndefined();
});

test("any pairs that klog writes are read back", () => {
  const value = fc.oneof(fc.string({ unit: "grapheme" }), fc.integer(), fc.boolean());
  fc.assert(
    fc.property(
      fc.string(),
      fc.dictionary(fc.stringMatching(/^[a-z][\w.-]{0,8}$/), value, { noNullPrototype: true }),
      (message, fields) => {
        const pairs = Object.entries(fields).map(([key, each]) => ` ${key}=${JSON.stringify(each)}`);
        expect(readStructured(JSON.stringify(message) + pairs.join(""))).toEqual({ message, fields });
      },
    ),
    { seed: 2, numRuns: 300 },
  );
});

test.each([
  ["850ns", 0.001],
  ["543.5µs", 0.544],
  ["12ms", 12],
  ["1m0.2s", 60_200],
  ["1h2m3s", 3_723_000],
  ["0s", 0],
  ["12", Number.NaN],
  ["ms", Number.NaN],
  ["", Number.NaN],
])("the duration %s", (text, ms) => expect(readDuration(text)).toBe(ms));

test.each([
  ['Get "https://10.0.0.1/api/v1/namespaces/shop/pods?x=1"', "shop"],
  ['URI="/apis/openstack.example.io/v1/namespaces/shop"', "shop"],
  ['URI="/apis/openstack.example.io/v1/widgets"', undefined],
  ['"x" userAgent="kubectl/dev" apiVersion="apps/v1" gvk="apps/v1" service="shop/cart"', "shop"],
  ['"x" contentType="application/json" plugin="a/b" os="HTTP/2.0" r="kubernetes.io/csi"', undefined],
  ['while syncing ConfigMap "shop/settings"', "shop"],
  ['err="namespaces \\"shop\\" not found"', "shop"],
  ['cannot list "pods" in the namespace "shop"', "shop"],
  ['unable to transform key "/registry/secrets/shop/token"', "shop"],
  ['Post "https://hook.guard.svc:443/check"', "guard"],
  ['Post "https://hook.guard.svc:443/check" for pod="shop/cart"', "shop"],
  ["evaluator for: namespaces; poststarthook/rbac; check.shop.example.com; linux/amd64", undefined],
])("the namespace in %s", (text, namespace) => expect(namespaceInText(text)).toBe(namespace));

test.each([
  ["/pods/shop/cart", false, "shop"],
  ["/pods/shop", true, "shop"],
  ["/services/specs/shop/cart", false, "shop"],
  ["/example.com/widgets/shop/blue", false, "shop"],
  ["/example.com/widgets/blue", false, undefined],
  ["/minions/cp1", true, undefined],
  ["/masterleases/10.0.0.7", false, undefined],
  ["/services/specs", true, undefined],
])("the namespace in the key %s", (key, isList, namespace) => expect(namespaceInKey(key, isList)).toBe(namespace));

test.each([
  [
    "GET /api/v1/pods?limit=5: (1.2ms) 200 [shopctl/v2 (linux/amd64) [::1]:5150]".replace("[::1]", "10.0.0.7"),
    "10.0.0.7",
  ],
  ["GET /api/v1/pods?limit=5: (1.2ms) 200 [shopctl/v2 (linux/amd64) [::1]:5150]", "::1"],
  [
    'verb="GET" URI="/api/v1/pods?limit=5" latency=1.2ms resp=200 UserAgent="shopctl/v2 (linux/amd64)" srcIP="10.0.0.7:5150": ',
    "10.0.0.7",
  ],
  [
    '"HTTP" verb="GET" URI="/api/v1/pods?limit=5" latency="1.2ms" userAgent="shopctl/v2 (linux/amd64)" srcIP="[::1]:5150" resp=200',
    "::1",
  ],
  [
    '"HTTP" latency="1.2ms" URI="/api/v1/pods?limit=5" resp=200 srcIP="[::1]:5150" userAgent="shopctl/v2 (linux/amd64)" verb="GET"',
    "::1",
  ],
])("the request line %s", async (message, client) => {
  expect((await eventOf(klog("10:00:00", message, { source: "httplog.go:90" }))).request).toEqual({
    verb: "LIST",
    resource: "pods",
    url: "/api/v1/pods?limit=5",
    client,
    userAgent: "shopctl/v2 (linux/amd64)",
    code: 200,
    durationMs: 1.2,
  });
});

test("an audit record is a request with a user", async () => {
  expect(await eventOf(auditRecord("a1", 1, 1.902, { responseStatus: { code: 503 } }))).toMatchObject({
    time: "2026-03-04T10:00:01.902000+00:00",
    format: "audit",
    severity: "error",
    namespace: "shop",
    request: { verb: "PUT", user: "deployer", code: 503, durationMs: 902, auditId: "a1" },
  });
});

test("other records in the stream are events with their own severity", async () => {
  const events = await eventsOf(
    [
      klog("10:00:00", "quota admission added evaluator for: pods", { source: "controller.go:624" }),
      '{"level":"warn","ts":"2026-03-04T10:00:01.000+0100","logger":"etcd-client","caller":"v3/retry_interceptor.go:62","msg":"retrying"}\n',
      "2026/03/04 10:00:02 httputil: ReverseProxy read error\n",
      "http2: server: error reading preface\n",
      'time="2026-03-04T10:00:03+01:00" level=error msg="Node not ready" node=a\n',
      "panic: runtime error\n\ngoroutine 7 [running]:\nmain.f()\n\t/a.go:1\n",
      requestLine(4, "GET", "/healthz", "80µs", 200),
      klog("10:00:05", "hello", { source: "dir/unheard_of.go:1" }),
    ].join(""),
  );
  expect(
    events.map(({ format, severity, component, time }) => [format, severity, component, time.slice(11, 19)].join(" ")),
  ).toEqual([
    "klog info quota 10:00:00",
    "zap warning etcd 10:00:01",
    "go info http 10:00:02",
    "go info http 10:00:02",
    "logrus error supervisor 10:00:03",
    "go fatal  10:00:03",
    "klog info http 10:00:04",
    "klog info unheard_of 10:00:05",
  ]);
});

test("the kubelet's controller.go is not the API server's", async () => {
  const events = await eventsOf(
    klog("10:00:00", "a", { source: "kubelet.go:1" }) + klog("10:00:01", "b", { source: "controller.go:1" }),
  );
  expect(events.map(({ component }) => component)).toEqual(["pods", "node-status"]);
});

test("JSON logging marks an error by leaving out v, and writes a reference as an object", async () => {
  const events = await eventsOf(
    '{"ts":1772618400000.5,"caller":"a/alloc.go:1","msg":"allocated","v":0,"service":{"name":"cart","namespace":"shop"}}\n{"ts":1772618401000,"caller":"a/b.go:1","msg":"failed"}\n',
  );
  expect(events).toMatchObject([
    { severity: "info", namespace: "shop", message: "allocated", time: "2026-03-04T10:00:00.000500+00:00" },
    { severity: "error" },
  ]);
});

test("JSON nested past the limit is marked, and can be printed", async () => {
  const event = await eventOf(
    `{"ts":1772618400000,"msg":"deep","v":0,"a":${"[".repeat(50_000)}${"]".repeat(50_000)}}\n`,
  );
  expect(JSON.stringify(event.fields)).toContain("nested more than");
});
