// Three pods write a line every few minutes for a month, and one of them ends with the sample incident.
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { openSources } from "../../../src/sources/open.ts";
import { EngineBrowser, type PartChoice } from "../../../src/store/engine-browser.ts";
import { Store } from "../../../src/store/store.ts";
import { countOf, saved } from "../../support/command.ts";
import type { OpenSearch } from "../../support/opensearch.ts";
import { podLines, SHIPPERS } from "../../support/shippers.ts";
import { INCIDENT, run, start, startProxy } from "./support.ts";

const MINUTE = 60_000;
const END = Date.UTC(2026, 1, 2, 15, 30);
const QUIET_LINES = 6000;

const RARE: Record<number, string> = {
  1000: 'W%s wrap.go:54] Reached quux.example.com:8443 as verb:GET from "10.9.8.7"',
  2000: `I%s trace.go:236] Trace[77]: "List" audit-id:0f0f-77,url:/api/v1/pods (total time: 900ms):
Trace[77]: ---"Zebra step" 800ms (00:00:00.000)
Trace[77]: [900ms] [900ms] END`,
  3000: `E%s panic.go:9] Saw ${"x".repeat(250)}needlework`,
  4000: "I%s server.go:9] Caf\u00e9 na\u00efve \\nescaped",
};

function quietLog(host: string) {
  const lines = Array.from({ length: QUIET_LINES }, (_, at) => {
    const iso = new Date(END - (QUIET_LINES - at) * 7 * MINUTE + Number(host[2]) * 10).toISOString();
    const header = `${iso.slice(5, 7)}${iso.slice(8, 10)} ${iso.slice(11, 23)}000       1`;
    return ((host === "cp2" && RARE[at]) || `I%s server.go:9] Routine work ${at}`).replace("%s", header);
  });
  return `${lines.join("\n")}\n`;
}

const LOGS = {
  cp1:
    quietLog("cp1") +
    INCIDENT.replace(/^([IWEF])0102/gm, "$10202")
      .replaceAll("2026-01-02", "2026-02-02")
      .replaceAll("02-Jan", "02-Feb"),
  cp2: quietLog("cp2"),
  cp3: quietLog("cp3"),
};
const LINES = Object.entries(LOGS).flatMap(([host, log]) => podLines(log, "kube-apiserver", host));
const MONTH = ["--since", "2026-01-01"];

export function monthTests(engine: OpenSearch) {
  const file = saved(LINES.map((line) => `${JSON.stringify(SHIPPERS["fluent-bit"](line))}\n`).join(""));
  beforeAll(() => engine.seed("month", LINES.map(SHIPPERS["fluent-bit"])).then(() => {}), 180_000);

  async function fetched(...args: string[]) {
    const proxy = await startProxy(engine.port);
    return { ...(await run([...args, proxy.url("month")])), ...proxy.passed };
  }

  test("reads the last hour, and says so", async () => {
    const { stdout, stderr, documents } = await fetched("--count");
    expect(stderr).toMatch(/reading the hour before its newest line \(2026-02-02T15:32:43Z\); --since/);
    expect(Number(stdout)).toBe(countOf(file, "--since", "1h"));
    expect(documents).toBeLessThan(1500);
  });

  test.for([
    [["--since", "2026-01-20T10:00:00Z", "--until", "2026-01-20T12:00:00Z"], 200],
    [["--since", "48h", "--until", "47h"], 200],
    [["--since", "04:00", "--until", "05:00"], 200],
    [[...MONTH, "-q", "host:cp3"], QUIET_LINES + 100],
    [[...MONTH, "-q", "zebra list"], 200],
    [[...MONTH, "-q", "uux.exam"], 200],
    [[...MONTH, "-q", '"erb:ge"'], 500],
    [[...MONTH, "-q", "0.9.8"], 200],
    [[...MONTH, "-q", "needlework"], 200],
    [[...MONTH, "-q", "escaped café"], 200],
    [[...MONTH, "-q", "audit:0f0f-77"], 200],
    [[...MONTH, "-q", "webhook -timeout"], 2500],
    [[...MONTH, "-q", "severity:error"], 2500],
    [[...MONTH, "-q", "zebra", "-C", "1", "-q", "host:cp2"], Infinity],
    [[...MONTH, "-q", "zebra OR quux"], Infinity],
  ] as const)("%j fetches little, and misses nothing", async ([args, most]) => {
    const [{ status, stdout, documents }, fromFile] = await Promise.all([fetched(...args), run([...args, file])]);
    expect({ status, stdout }).toEqual({ status: 0, stdout: fromFile.stdout });
    expect(documents).toBeLessThan(most);
  });

  test("fetches no lines of another program, and only the last for --tail", async () => {
    expect(await fetched(...MONTH, "-q", "program:etcd")).toMatchObject({ status: 1, documents: 40 });
    const { stdout } = await fetched("--tail", "2000");
    expect(stdout.split("\n").length).toBe(2001);
  });

  test("stops fetching at --limit, and when the reader leaves", async () => {
    const limited = await fetched(...MONTH, "--limit", "2", "-o", "json");
    expect(
      limited.stdout
        .trim()
        .split("\n")
        .map((line) => JSON.parse(line).host),
    ).toEqual(["cp1", "cp2"]);
    expect(limited.documents).toBeLessThan(LINES.length * 0.75);

    const proxy = await startProxy(engine.port);
    const { child, ended } = start([...MONTH, proxy.url("month")]);
    child.stdout.once("data", () => child.stdout.destroy());
    expect((await ended).status).toBe(0);
    expect(proxy.passed.documents).toBeLessThan(LINES.length * 0.75);
  });

  test("filters here where the engine allows no patterns, or has its own analyser", async () => {
    const allow = (value) =>
      engine.call("PUT", "_cluster/settings", { transient: { "search.allow_expensive_queries": value } });
    const settings = { analysis: { analyzer: { default: { type: "simple" } } } };
    const url = await engine.seed("simple", podLines(LOGS.cp2).slice(900, 1100).map(SHIPPERS["fluent-bit"]), {
      settings,
    });
    expect(countOf(url, ...MONTH, "-q", "0.9.8")).toBe(1);
    onTestFinished(() => allow(null));
    await allow(false);
    expect(countOf(`${engine.url("month")}?host=*2`, ...MONTH, "-q", "zebra")).toBe(1);
  });

  test("counts the whole month in the engine, and fetches a part at a time", async () => {
    const bytes = 2e6;
    const stores: Store[] = [];
    onTestFinished(() => void stores.map((store) => store.close()));
    async function open(choice?: PartChoice) {
      const bounds = [{ kind: "since", moment: { ago: 60 * 24 * 60 * MINUTE } }];
      const wanted = { bounds, part: { bytes, ...choice } };
      stores.push(new Store(await openSources([engine.url("month")], { follow: false, wanted })));
      return stores.at(-1) as Store;
    }
    async function loaded(moving: Promise<Store | undefined>) {
      const store = (await moving) as Store;
      await store.until(() => store.ended);
      expect(store.error).toBeUndefined();
      expect(store.heldBytes).toBeLessThan(bytes);
      return store.inputs[0].total;
    }
    const first = open();
    const browser = EngineBrowser.of(await first, open) as EngineBrowser;
    const { total, buckets, servers } = await browser.summarise({ buckets: 100 });
    const withHeader = (letters: string) =>
      LINES.filter(({ text }) => new RegExp(`^[${letters}]\\d{4} `).test(text)).length;
    const jsonWarnings = LINES.filter(({ text }) => text.startsWith('{"level":"warn"')).length;
    expect(total).toEqual({ lines: LINES.length, warnings: withHeader("W") + jsonWarnings, errors: withHeader("EF") });
    expect(buckets.reduce((sum, { errors }) => sum + errors, 0)).toBe(total.errors);
    expect(servers.host[1]).toEqual({ name: "cp2", lines: QUIET_LINES + 2, warnings: 1, errors: 1 });
    expect(servers.cluster).toEqual([]);

    let events = await loaded(first);
    expect([browser.hasEarlier, browser.hasLater]).toEqual([true, false]);
    while (browser.hasEarlier) events += await loaded(browser.earlier());
    expect(events).toBe(countOf(file));

    const time = Date.UTC(2026, 0, 20);
    const [overtaken, chosen] = [browser.later(), browser.goTo(time)];
    expect(await overtaken).toBeUndefined();
    await loaded(chosen);
    expect(browser.fetched.start).toBe(time);
    const store = await browser.chooseServer({ host: "cp3" });
    await loaded(Promise.resolve(store));
    expect(new Set(store?.segments.flatMap(({ origins }) => origins?.names.filter(Boolean)))).toEqual(
      new Set(["kube-apiserver-cp3"]),
    );
  });
}
