import { expect, test } from "vitest";
import { foldPatterns } from "../../src/analysis/patterns.ts";
import { clockAt, klog, select, storeOf } from "../support/logs.ts";

test("events that differ only in their values are one pattern, whose query selects just them", async () => {
  const names = ["pods", "jobs", "leases", "roles"];
  const store = await storeOf(
    names
      .flatMap((name, index) => [
        klog(clockAt(index), `Caches are synced for ${name}`, { source: "cache.go:1" }),
        klog(clockAt(index), `${name} could not be listed`, { source: "list.go:1" }),
        klog(
          clockAt(index),
          `"Failed" pod="a/${name}" err="dial tcp 10.0.0.${index}:443: ${index ? "refused" : "timeout"}"`,
          { letter: "E", source: "dial.go:1" },
        ),
        klog(clockAt(index), `Starting ${name}`, { source: `${name}.go:1` }),
      ])
      .join(""),
  );
  const patterns = await foldPatterns(await select(store)).result();
  expect(patterns.map(({ count, template }) => `${count} ${template}`)).toEqual([
    "4 Caches are synced for *",
    "4 * could not be listed",
    "3 Failed pod=…: dial tcp …: refused",
    "1 Failed pod=…: dial tcp …: timeout",
    ...names.map((name) => `1 Starting ${name}`),
  ]);
  for (const { query, count, volume } of patterns) {
    expect([(await select(store, query)).count, volume.reduce((a, b) => a + b)]).toEqual([count, count]);
  }
});

test.each([
  ["zap_raft.go:77", "raft"],
  ["server.go:1", "etcdserver:"],
  ["server.go:1", "8e9e05c52164694d"],
])("messages from %s that share only %s keep their own patterns", async (source, start) => {
  const messages = ["became leader", "lost quorum", "received vote", "switched members"];
  const store = await storeOf(messages.map((message) => klog("10:00:00", `${start} ${message}`, { source })).join(""));
  expect(await foldPatterns(await select(store)).result()).toHaveLength(4);
});
