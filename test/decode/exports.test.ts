import { describe, expect, test } from "vitest";
import { stringify } from "yaml";
import { Decoder } from "../../src/decode/decoder.ts";
import { SAMPLE_RECORD } from "../../src/decode/wrappers/layer.ts";
import { decode, texts } from "./support.ts";

const RECORD = `${SAMPLE_RECORD}\n`;
const TIME = "2026-03-04T10:15:02.123456Z";
const jsonLines = (...records: object[]) => records.map((record) => `${JSON.stringify(record)}\n`).join("");
const hits = (...sources: object[]) =>
  JSON.stringify({ took: 1, hits: { hits: sources.map((_source) => ({ _source })) } });
const cell = (value: unknown) =>
  `"${(typeof value === "string" ? value : JSON.stringify(value)).replaceAll('"', '""')}"`;
const csv = (row: object) => `${Object.keys(row).join(",")}\n${Object.values(row).map(cell).join(",")}\n`;
const recordsIn = (input: string) => texts(input).map((text) => JSON.parse(text));

describe("shippers", () => {
  test.each([
    [
      "Filebeat",
      { message: SAMPLE_RECORD, log: { offset: 1 }, stream: "stderr", kubernetes: { pod: { name: "etcd-cp1" } } },
    ],
    ["Vector", { message: SAMPLE_RECORD, kubernetes: { pod_name: "etcd-cp1", container_name: "etcd" } }],
    ["OpenTelemetry", { body: SAMPLE_RECORD, resource: { "k8s.pod.name": "etcd-cp1" } }],
    ["Data Prepper", { body: SAMPLE_RECORD, "resource.attributes.k8s@pod@name": "etcd-cp1" }],
  ])("%s", (_, fields) => {
    const record = { "@timestamp": TIME, ...fields };
    for (const input of [jsonLines(record), `${JSON.stringify(record)},\n`, hits(record)])
      expect(decode(input)).toMatchObject([{ text: RECORD, origin: "etcd-cp1" }]);
  });

  test("a JSON record whose fields were merged with the shipper's is whole again", () => {
    const own = { level: "warn", ts: TIME, msg: "slow fdatasync", took: "2s" };
    const record = { "@timestamp": TIME, stream: "stderr", ...own, kubernetes: { pod_name: "etcd-cp1" } };
    for (const input of [jsonLines(record), hits(record)])
      expect(decode(input)).toMatchObject([{ text: jsonLines(own), origin: "etcd-cp1" }]);
  });

  test("a row that fits no form is an event of its own", () => {
    const other = { "@timestamp": TIME, cpu: 3 };
    expect(texts(hits({ "@timestamp": TIME, log: SAMPLE_RECORD }, other))).toEqual([RECORD, jsonLines(other)]);
  });
});

describe("audit events", () => {
  const fields = {
    level: "Metadata",
    auditID: "0a1b",
    stage: "ResponseComplete",
    requestURI: "/api/v1/pods",
    verb: "list",
    user: { username: "dana" },
    sourceIPs: ["10.0.0.5"],
    responseStatus: { code: 429 },
    stageTimestamp: TIME,
    annotations: { "authorization.k8s.io/decision": "allow" },
  };
  const event = { kind: "Event", apiVersion: "audit.k8s.io/v1", ...fields };
  const { user, responseStatus, annotations, ...scalars } = fields;
  const azure = {
    TimeGenerated: TIME,
    ...{ Level: "Metadata", AuditId: "0a1b", Stage: "ResponseComplete", RequestUri: "/api/v1/pods", Verb: "list" },
    ObjectRef: "None",
    ...{ User: user, SourceIps: '["10.0.0.5"]', ResponseStatus: responseStatus, Annotations: annotations },
  };

  test.each([
    ["at the root of a hit", hits({ "@timestamp": TIME, ...event })],
    ["in a hit on a line of its own", jsonLines({ _index: "audit", _source: event })],
    [
      "as Elastic nests them",
      hits({ kubernetes: { audit: { ...event, annotations: { "authorization_k8s_io/decision": "allow" } } } }),
    ],
    ["under any key", jsonLines({ date: 1772619302, data: event })],
    ["as a string", hits({ "@timestamp": TIME, message: JSON.stringify(event), log: { offset: 1 } })],
    [
      "spread over a table's columns",
      csv({ ...scalars, "user.username": "dana", "responseStatus.code": 429, annotations }),
    ],
    ["from AKSAudit", JSON.stringify([azure])],
    ["from AKSAudit as CSV", csv(azure)],
  ])("%s", (_, input) => expect(recordsIn(input)).toEqual([event]));

  test("from Cloud Audit Logs, oldest first", () => {
    const entry = (second: number, resourceName: string, code: number) => ({
      timestamp: `2026-03-04T10:15:0${second}Z`,
      operation: { id: `id${second}`, first: true, last: true },
      labels: annotations,
      protoPayload: {
        serviceName: "k8s.io",
        methodName: "io.k8s.apps.v1.deployments.scale.update",
        resourceName,
        authenticationInfo: { principalEmail: "dana" },
        requestMetadata: { callerIp: "10.0.0.5" },
        status: { code },
      },
    });
    const entries = [
      entry(2, "apps/v1/namespaces/shop/deployments/cart/scale", 7),
      entry(1, "core/v1/namespaces/shop/namespaces/shop", 0),
    ];
    expect(recordsIn(JSON.stringify({ entries }))).toMatchObject([
      { auditID: "id1", requestURI: "/api/v1/namespaces/shop", responseStatus: { code: 200 } },
      {
        ...{ auditID: "id2", stage: "ResponseComplete", verb: "update", user, sourceIPs: ["10.0.0.5"], annotations },
        requestURI: "/apis/apps/v1/namespaces/shop/deployments/cart/scale",
        objectRef: { resource: "deployments", namespace: "shop", name: "cart", subresource: "scale", apiGroup: "apps" },
        responseStatus: { code: 403 },
        stageTimestamp: "2026-03-04T10:15:02Z",
      },
    ]);
  });
});

describe("tables", () => {
  const quoting = `${SAMPLE_RECORD} "a", b\n`;
  test.each([
    [`"log_s"\n${cell(quoting)}\n`],
    [`@message\n${quoting}`],
    [`TIMESTAMP,MESSAGE\n${TIME},${cell(quoting)}\n,\n`],
    [`timegenerated;message\n${TIME};${cell(quoting)}\n`],
    [`Node,Log\ncp1,${cell(quoting)}\n`],
  ])("%j", (input) => expect(texts(input)).toEqual([quoting]));

  test("Docker's fields as columns are whole lines", () => {
    expect(texts(`log,stream,time\n${`${SAMPLE_RECORD},stderr,${TIME}\n`.repeat(2)}`)).toEqual([RECORD, RECORD]);
  });
});

describe("order", () => {
  const order = (input: string) => texts(input).join("").replaceAll("\n", "");
  const page = (...seconds: number[]) =>
    jsonLines({
      events: seconds.map((second) => ({
        timestamp: 1772619300000 + second * 1000,
        message: `${second}`,
        ingestionTime: 1,
      })),
    });

  test("pages may come in either order, and run either way", () => {
    expect(order(page(7, 8, 9) + page(1, 2, 3, 4, 5, 6))).toBe("123456789");
    expect(order(page(3, 2, 1) + page(9, 8, 7, 6, 5, 4))).toBe("123456789");
  });

  test("Loki's streams are merged", () => {
    const stream = (level: string, ...seconds: number[]) => ({
      stream: { pod: "etcd-cp1", level },
      values: seconds.map((second) => [`177261930${second}000000000`, `${second}`]),
    });
    expect(order(JSON.stringify({ data: { result: [stream("warn", 4, 2), stream("info", 5, 3, 1)] } }))).toBe("12345");
  });

  test("hits of one millisecond go by their place in the file", () => {
    expect(
      order(hits(...[2, 3, 1].map((offset) => ({ "@timestamp": TIME, message: `${offset}`, log: { offset } })))),
    ).toBe("123");
  });
});

describe("journalctl", () => {
  const cursor = `s=${"a".repeat(32)};i=1;b=${"b".repeat(32)};m=1;t=${(1772619302123456).toString(16)};x=1`;
  const message = `${SAMPLE_RECORD}\n[-]etcd failed`;
  const length = `${String.fromCharCode(message.length)}${"\0".repeat(7)}`;
  const json = JSON.stringify({
    __REALTIME_TIMESTAMP: "1772619302123456",
    _HOSTNAME: "cp1",
    _COMM: "k3s",
    MESSAGE: message,
  });

  test.each([
    ["export", `__CURSOR=${cursor}\n_HOSTNAME=cp1\nMESSAGE\n${length}${message}\n_COMM=k3s\n\n`],
    [
      "verbose",
      `Wed 2026-03-04 10:15:02.123456 UTC [${cursor}]\n    _HOSTNAME=cp1\n    _COMM=k3s\n    MESSAGE=${message.replace("\n", `\n${" ".repeat(12)}`)}\n`,
    ],
    ["json-seq", `\x1e${json}\n`],
    ["json-sse", `data: ${json}\n\n`],
  ])("-o %s", (_, entry) => {
    const event = { text: `${message}\n`, origin: "cp1/k3s", time: 1772619302123.456 };
    expect(decode(entry + entry + RECORD)).toMatchObject([event, event, { text: RECORD }]);
  });

  test.each([
    jsonLines({ __REALTIME_TIMESTAMP: "1772619302123456", MESSAGE: null }),
    "Mar 04 10:15:02 cp1 k3s[8]: [4.2K blob data]\n",
  ])("a message that it left out is a loss: %j", (line) => {
    const losses: string[] = [];
    const decoder = new Decoder({ note() {}, loss: (text) => losses.push(text) });
    expect([...decoder.write(Buffer.from(line + line)), ...decoder.end()]).toEqual([]);
    expect(losses).toEqual([expect.stringContaining("--all")]);
  });
});

test("RFC 5424's escapes, structured data and leading space are taken off", () => {
  const lines = [`${SAMPLE_RECORD} err=<`, "#011a#012#011b", " > ok=true"];
  for (const before of ['[a@1 b="c\\]d"][e@1] ', "-  ", "- \ufeff"]) {
    const input = lines.map((line) => `<30>1 ${TIME} cp1 k3s 8 - ${before}${line}\n`).join("");
    expect(decode(input)).toMatchObject([
      { text: `${SAMPLE_RECORD} err=<\n\ta\n\tb\n > ok=true\n`, origin: "cp1/k3s" },
    ]);
  }
});

test("stern's notices may come between its pretty-printed records", () => {
  const record = `${JSON.stringify({ pod: "etcd-cp1", container: "etcd", message: SAMPLE_RECORD }, null, 2)}\n`;
  expect(texts(`+ etcd-cp1 › etcd\n${record}+ etcd-cp2 › etcd\n${record}`)).toEqual([RECORD, RECORD]);
});

describe("bundles", () => {
  const terminated = { reason: "OOMKilled", exitCode: 137, finishedAt: TIME };
  const pod = {
    metadata: { name: "etcd-cp1" },
    status: { containerStatuses: [{ name: "etcd", lastState: { terminated } }] },
  };
  const event = {
    metadata: { name: "e" },
    involvedObject: { name: "etcd-cp1" },
    message: "Back-off",
    lastTimestamp: "2026-03-04T10:00:00Z",
  };
  const other = { metadata: { name: "cp1" }, spec: {} };
  const list = (kind: string, items: object[] | null) =>
    `${JSON.stringify({ kind, apiVersion: "v1", metadata: {}, items }, null, 4)}\n`;
  const section = (container: string, text: string) =>
    ["START", "END"]
      .map((edge) => `==== ${edge} logs for container ${container} of pod kube-system/etcd-cp1 ====\n`)
      .join(text);
  const summary = (input: string) => decode(input).map(({ text, origin }) => origin ?? JSON.parse(text).msg);

  test("a dump gives its pods' states, its events and its containers' logs, and nothing else", () => {
    const listings =
      list("NodeList", [other]) + list("PodList", [pod]) + list("EventList", [event]) + list("ServiceList", null);
    const dump = listings + section("etcd", RECORD) + section("proxy", RECORD) + listings;
    const evidence = ["Back-off", "Container terminated"];
    expect(summary(dump)).toEqual([...evidence, "etcd-cp1", "etcd-cp1:proxy", ...evidence]);
  });

  test("a container's termination comes before its wait, whatever was listed before", () => {
    const [container] = pod.status.containerStatuses;
    const waiting = {
      ...pod,
      status: { containerStatuses: [{ ...container, state: { waiting: { reason: "CrashLoopBackOff" } } }] },
    };
    const later = { ...event, lastTimestamp: "2026-03-04T11:00:00Z" };
    expect(summary(list("EventList", [later]) + list("PodList", [waiting]))).toEqual([
      "Container terminated",
      "Container waiting",
      "Back-off",
    ]);
  });

  test("kubectl's list is read on one line or many, and so is a lone pod", () => {
    const items = [other, pod];
    for (const object of [
      { apiVersion: "v1", items, kind: "List" },
      { kind: "PodList", items },
    ]) {
      for (const indent of [0, 4])
        expect(summary(JSON.stringify(object, null, indent))).toEqual(["Container terminated"]);
    }
    expect(summary(JSON.stringify(pod, null, 4))).toEqual(["Container terminated"]);
  });

  test("YAML listings are read, and other YAML stays text", () => {
    const listed = stringify(
      { apiVersion: "v1", items: [other, pod, { ...event, message: "µ\nb" }], kind: "List" },
      { indentSeq: false },
    );
    expect(summary(`---\n${listed}---\n${stringify({ apiVersion: "v1", ...pod })}${section("etcd", RECORD)}`)).toEqual([
      "µ\nb",
      "Container terminated",
      "Container terminated",
      "etcd-cp1",
    ]);
    const config = "---\napiVersion: v1\nkind: Config\n";
    expect(texts(config + RECORD)).toEqual([config, RECORD]);
  });

  test("minikube's sections name their programs", () => {
    const sections = [
      ["Last Start", RECORD],
      ["dmesg", "[Mar 4 10:15] overlayfs: a\n[  +0.000002] b\n"],
      ["etcd [9f2c]", RECORD],
      ["kubelet", `Mar 04 10:15:02 minikube kubelet[8]: ${RECORD}`],
    ];
    expect(summary(sections.map(([name, text]) => `==> ${name} <==\n${text}\n`).join(""))).toEqual([
      "minikube",
      "kernel",
      "kernel",
      "etcd [9f2c]",
      "minikube/kubelet",
    ]);
  });
});
