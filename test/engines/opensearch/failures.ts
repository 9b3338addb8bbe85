import { expect, test } from "vitest";
import type { OpenSearch } from "../../support/opensearch.ts";
import { SHIPPERS } from "../../support/shippers.ts";
import { INCIDENT, INCIDENT_DOCUMENTS, INCIDENT_LINES, isPage, run, start, startProxy } from "./support.ts";

const failedWith = (text: string | RegExp) => ({ status: 2, stderr: expect.stringMatching(text) });

export function failureTests(engine: OpenSearch) {
  /** Does something just before the second page is asked for. */
  function inMidRead(act: () => Promise<unknown>) {
    let pages = 0;
    return startProxy(engine.port, { before: ({ body }) => isPage(body) && ++pages === 2 && act() });
  }

  test.for([
    ["nothing", "matches no index"],
    ["nothing-*", "matches no index"],
    ["incident,nothing-*", "matches no index"],
    ["incident?pod=cart-*", "no lines for pod=cart-\\*: \\?pod=GLOB picks others, such as kube-apiserver-cp1"],
    ["incident?cluster=prod", "no keyword field for the cluster"],
  ])("for %s", async ([index, message]) => {
    expect(await run([engine.url(index)])).toMatchObject(failedWith(message));
  });

  test("when some indices keep their time in another field", async () => {
    await engine.seed("mixed-1", INCIDENT_DOCUMENTS.slice(0, 5));
    await engine.seed("mixed-2", INCIDENT_LINES.slice(0, 3).map(SHIPPERS.vector));
    expect(await run([engine.url("mixed-*")])).toMatchObject(failedWith("left out 3 lines with no @timestamp"));
  });

  test("when the engine is busy, times out or misses a shard for a moment", async () => {
    let pages = 0;
    const busy = await startProxy(engine.port, {
      before: ({ body, response }) => isPage(body) && ++pages === 1 && response.writeHead(429).end(),
      after(answer, body) {
        if (isPage(body) && pages === 2) Object.assign(answer, { timed_out: true, hits: { hits: [] } });
        if (isPage(body) && pages === 3)
          Object.assign(answer, { _shards: { total: 3, successful: 2, failed: 0 }, hits: { hits: [] } });
      },
    });
    expect(await run([busy.url("incident")])).toMatchObject({ status: 0, stdout: INCIDENT });
  });

  test("when an index is deleted in mid-read", async () => {
    await engine.seed("aging-1", INCIDENT_DOCUMENTS.slice(0, 1000));
    await engine.seed("aging-2", INCIDENT_DOCUMENTS.slice(1000));
    const proxy = await inMidRead(() => engine.call("DELETE", "aging-2"));
    expect(await run([proxy.url("aging-*")])).toMatchObject(failedWith("counted 1,268 lines and gave 1,000 lines"));
  });

  test("says how large a very large fetch is, and stops at once on Ctrl-C", async () => {
    const proxy = await startProxy(engine.port, {
      before: ({ body }) => isPage(body) && new Promise(() => {}),
      after: (answer, body) =>
        body.includes('"track_total_hits":true') &&
        Object.assign(answer, { hits: { hits: [], total: { value: 3e9 } } }),
    });
    const { child, seen, ended } = start([proxy.url("incident")]);
    await expect.poll(() => seen.stderr, { timeout: 30_000 }).toContain("fetching 3,000,000,000 lines");
    child.kill("SIGINT");
    expect((await ended).status).toBe(130);
  });

  test("when a node is killed in mid-read: a replica takes over, or else the read fails", async () => {
    await engine.seed("copied", INCIDENT_DOCUMENTS, { settings: { number_of_replicas: 1 } });
    await engine.call("GET", "_cluster/health/copied?wait_for_status=green");
    await engine.call("POST", "copied/_refresh");
    await engine.seed("sole", INCIDENT_DOCUMENTS, { settings: { "routing.allocation.total_shards_per_node": 2 } });
    const waiting: (() => void)[] = [];
    async function killOnceBothWait() {
      const released = new Promise<void>((resolve) => waiting.push(resolve));
      if (waiting.length === 2) await engine.killNode(1).then(() => waiting.map((release) => release()));
      return released;
    }
    const [copied, sole] = await Promise.all(
      ["copied", "sole"].map(async (index) => run([(await inMidRead(killOnceBothWait)).url(index)])),
    );
    expect(copied).toMatchObject({ status: 0, stdout: INCIDENT });
    expect(sole).toMatchObject(failedWith(/sole answered 503: .*shard[^\n]*\n$/));
    expect(INCIDENT.startsWith(sole.stdout)).toBe(true);
  });
}
