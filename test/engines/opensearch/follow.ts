import { expect, test } from "vitest";
import type { OpenSearch } from "../../support/opensearch.ts";
import { podLines, SHIPPERS } from "../../support/shippers.ts";
import { start, startProxy } from "./support.ts";

const PATIENCE = { timeout: 30_000 };
const line = (clock: string, message: string) => `I0304 ${clock}.000000       1 server.go:9] ${message}\n`;
const documents = (host: string, log: string) => podLines(log, "kube-apiserver", host).map(SHIPPERS["fluent-bit"]);

export function followTests(engine: OpenSearch) {
  test("takes in new, late and new pods' lines, each once, across a broken connection", async () => {
    const history = line("10:00:00", "old") + line("10:15:00", "newest");
    await engine.seed("live-1", documents("cp1", history));
    let isDown = false;
    const proxy = await startProxy(engine.port, { before: ({ response }) => isDown && response.destroy() });
    const { seen, child, ended } = start(["-f", proxy.url("live-*")]);
    await expect.poll(() => seen.stdout, PATIENCE).toBe(history);

    const late = line("10:00:00", "late, in a second that was read") + line("10:07:00", "late");
    await engine.add("live-1", documents("cp2", late));
    await expect.poll(() => seen.stdout, PATIENCE).toBe(history + late);

    isDown = true;
    await expect.poll(() => seen.stderr, PATIENCE).toContain("reconnecting");
    const next = line("10:15:00", "same millisecond") + line("10:16:00", "in the next index");
    await engine.seed("live-2", documents("cp1", next));
    isDown = false;
    await expect.poll(() => seen.stdout, PATIENCE).toBe(history + late + next);
    expect(seen.stderr).toContain("connected again");
    child.kill("SIGINT");
    expect((await ended).status).toBe(130);
  });

  test("an index that is still empty", async () => {
    const mappings = { properties: { "@timestamp": { type: "date" }, log: { type: "text" } } };
    await engine.seed("empty", [], { mappings });
    const proxy = await startProxy(engine.port);
    const { seen } = start(["-f", proxy.url("empty")]);
    await expect.poll(() => proxy.passed.requests, PATIENCE).toBeGreaterThan(5);
    await engine.add("empty", documents("cp1", line("10:00:00", "first")));
    await expect.poll(() => seen.stdout, PATIENCE).toBe(line("10:00:00", "first"));
  });

  test("a search, from before the lines that it remembers", async () => {
    const routine = Array.from({ length: 50 }, (_, at) => line(`01:${at + 10}:00`, "routine")).join("");
    const [old, recent, fresh] = [
      line("01:00:00", "zebra old"),
      line("10:00:00", "zebra recent"),
      line("10:00:01", "zebra new"),
    ];
    const url = await engine.seed("searched", documents("cp1", old + routine + recent));
    const { seen } = start(["-f", "--since", "24h", "-q", "zebra", url]);
    await expect.poll(() => seen.stdout, PATIENCE).toBe(old + recent);
    await engine.add("searched", documents("cp1", fresh));
    await expect.poll(() => seen.stdout, PATIENCE).toBe(old + recent + fresh);
  });
}
