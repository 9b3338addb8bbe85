import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { holdsWord } from "../../../src/sources/opensearch/needle.ts";
import { jsonLines, kaplore, reportOn, sample } from "../../support/command.ts";
import type { OpenSearch } from "../../support/opensearch.ts";
import { FILEBEAT_MAPPINGS, podLines, SHIPPERS } from "../../support/shippers.ts";
import { INCIDENT, INCIDENT_DOCUMENTS, INCIDENT_LINES } from "./support.ts";

const fluentBit = SHIPPERS["fluent-bit"];
const withOwnId = (document: object, at: number) => ({
  ...document,
  _id: createHash("sha1").update(`${at}`).digest("base64url").slice(0, 20),
});
const findingsIn = (input: string) =>
  reportOn(input).findings.map(({ kind, subject, count }) => [kind, subject, count]);
const KLOG = "I0102 15:30:43.000000       1 server.go:9]";
const ETCD = '{"level":"warn","ts":"2026-01-02T15:30:44.000001Z","caller":"wal/wal.go:805","msg":"slow fdatasync"}';

export function answerTests(engine: OpenSearch) {
  test.for(Object.keys(SHIPPERS))("byte for byte, from %s", async (shipper) => {
    const mappings = shipper === "filebeat" ? FILEBEAT_MAPPINGS : {};
    // A shipper that keeps an offset needs nothing else, so its lines are sent backwards.
    const lines = ["filebeat", "openshift"].includes(shipper) ? INCIDENT_LINES.toReversed() : INCIDENT_LINES;
    const other = podLines(`${KLOG} Not the control plane`, "cart", "worker1");
    const url = await engine.seed(shipper, [...lines, ...other].map(SHIPPERS[shipper]), { mappings });
    expect(kaplore([`${url}?host=cp*`])).toEqual({ status: 0, stdout: INCIDENT, stderr: "" });
  });

  test("with the same events, traces and findings", () => {
    const essence = ({ time, message, severity, trace, line }) => [
      time.slice(5, 26),
      message,
      severity,
      line,
      trace?.durationMs,
      trace?.children.length,
    ];
    const events = jsonLines([engine.url("incident")]);
    expect(events.map(essence)).toEqual(jsonLines([sample("incident.log")]).map(essence));
    expect(events[0]).toMatchObject({ program: "kube-apiserver", host: "cp1", origin: "kube-apiserver-cp1" });
    expect(findingsIn(engine.url("incident"))).toEqual(findingsIn(sample("incident.log")));
  });

  test("since the search for any piece of a word finds every line that holds it", async () => {
    const words = [...new Set(INCIDENT.toLowerCase().match(/[\w.:-]{3,}/g))];
    const picks = fc.sample(fc.tuple(fc.constantFrom(...words), fc.nat(), fc.nat(20)), { seed: 1, numRuns: 50 });
    const pieces = picks.map(([word, at, more]) => word.slice(at % (word.length - 2)).slice(0, 3 + more));
    const searches = pieces.flatMap((piece) => [{}, { query: holdsWord("log", piece), size: 2000, _source: ["log"] }]);
    const body = `${searches.map((search) => JSON.stringify(search)).join("\n")}\n`;
    const { responses } = await engine.call("POST", "incident/_msearch", body);
    const counts = (textsFor: (at: number) => string[]) =>
      pieces.map((piece, at) => [piece, textsFor(at).filter((text) => text.toLowerCase().includes(piece)).length]);
    expect(counts((at) => responses[at].hits.hits.map(({ _source }) => _source.log))).toEqual(
      counts(() => INCIDENT.split("\n")),
    );
  });

  test("by nanoseconds, where the shipper has its own ids", async () => {
    const nanos = (offset: number) => `${offset % 1000}`.padStart(3, "0");
    const lines = INCIDENT_LINES.slice(0, 999).map((line) => ({
      ...line,
      time: `${line.time.slice(0, 26)}${nanos(line.offset)}Z`,
    }));
    const url = await engine.seed("nanos", lines.map(fluentBit).map(withOwnId), {
      mappings: { properties: { "@timestamp": { type: "date_nanos" } } },
    });
    expect(kaplore([url])).toMatchObject({ stdout: lines.map(({ text }) => `${text}\n`).join(""), stderr: "" });
  });

  test("or says that the order is lost, and still keeps each trace together", async () => {
    const url = await engine.seed("unordered", INCIDENT_DOCUMENTS.map(withOwnId));
    expect(kaplore([url, "--count"]).stderr).toContain("the order of lines within a millisecond cannot be known");
    const traces = (input: string) =>
      jsonLines([input, "-q", "is:trace"]).map(({ trace }) => `${trace.id} ${trace.durationMs}`);
    expect(traces(url).sort()).toEqual(traces(sample("incident.log")).sort());
  });

  test("when one millisecond has more lines than a page", async () => {
    const log = Array.from({ length: 2600 }, (_, at) => `${KLOG} Line ${at}\n`).join("");
    const whole = `${log}${KLOG.replace(":43.", ":44.")} After\n`;
    expect(kaplore([await engine.seed("crowd", podLines(whole).map(fluentBit))]).stdout).toBe(whole);
  });

  test("from audit records that were parsed, beside the pods", async () => {
    const path = sample("incident-audit.log.gz");
    const lines = podLines(String(gunzipSync(readFileSync(path))));
    const documents = lines.map(({ text, time }) => ({
      "@timestamp": time,
      hostname: "cp1",
      kubernetes: { audit: JSON.parse(text) },
    }));
    const url = await engine.seed("parsed-audit", [...documents, ...podLines(ETCD, "etcd").map(fluentBit)], {
      mappings: { properties: { "kubernetes.audit.annotations": { type: "object", enabled: false } } },
    });
    const top = (input: string) => kaplore(["top", "--by", "user,verb", "-o", "json", input]).stdout;
    expect(top(url)).toContain('"verb":"LIST"');
    expect(top(url)).toBe(top(path));
    expect(jsonLines([url, "-q", "program:kube-apiserver host:cp1"])).toHaveLength(lines.length);
  });

  test("from split lines, parsed records and fields that the user names", async () => {
    const [whole] = podLines(`${KLOG} One line in two parts`).map(fluentBit);
    const { log: _, ...etcd } = { ...podLines(ETCD, "etcd").map(fluentBit)[0], ...JSON.parse(ETCD) };
    const url = await engine.seed("odd", [
      { ...whole, log: whole.log.slice(0, -9), _p: "P" },
      { ...whole, log: "two parts" },
      etcd,
    ]);
    expect(jsonLines([url])).toMatchObject([
      { message: "One line in two parts", program: "kube-apiserver" },
      { message: "slow fdatasync", program: "etcd", severity: "warning" },
    ]);

    const own = await engine.seed("own", [{ seen: "2026-01-02T15:30:43Z", said: whole.log, who: "etcd-cp7" }]);
    expect(kaplore([own]).stderr).toMatch(/\?time-field=NAME; its fields are said, seen, who\n$/);
    const named = `${own}?time-field=seen&text-field=said&pod-field=who`;
    expect(jsonLines([named])).toMatchObject([{ message: "One line in two parts", host: "cp7" }]);
  });

  test("by the log's own clock, on a host's journal", async () => {
    const entry = (hour: number, unit: string) => ({
      ...{ "@timestamp": `2026-01-02T0${hour - 9}:30:43Z`, _HOSTNAME: "cp1", SYSLOG_IDENTIFIER: unit },
      MESSAGE: `${KLOG.replace("15:", `${hour}:`)} At ${hour} in Tokyo`,
    });
    const url = await engine.seed("journal", [entry(10, "k3s"), entry(14, "k3s"), entry(18, "k3s"), entry(18, "cron")]);
    const events = jsonLines([url, "--since", "14:00", "--until", "15:00"]);
    expect(events).toMatchObject([{ message: "At 14 in Tokyo", program: "k3s", host: "cp1" }]);
    expect(jsonLines([url]).map(({ origin }) => origin)).toEqual(["cp1/k3s"]);
    expect(jsonLines([`${url}?unit=*`]).map(({ origin }) => origin)).toEqual(["cp1/cron", "cp1/k3s"]);
  });

  test("and keeps the pods of two clusters apart", async () => {
    const inCluster = (name: string) =>
      podLines(`${KLOG} In ${name}`).map((line) => ({ ...fluentBit(line), cluster: name }));
    const url = await engine.seed("fleet", [...inCluster("prod"), ...inCluster("test")]);
    expect(jsonLines([url]).map(({ host }) => host)).toEqual(["cp1@prod", "cp1@test"]);
    expect(jsonLines([url, "-q", "host:cp1@test"])).toMatchObject([{ message: "In test" }]);
    expect(jsonLines([`${url}?cluster=pr*`])).toMatchObject([{ host: "cp1", message: "In prod" }]);
    // As a regular expression, this would match both.
    expect(kaplore([`${url}?cluster=prod|test`])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("no lines for cluster=prod|test"),
    });
  });
}
