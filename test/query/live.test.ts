import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { klog, select, storeOn } from "../support/logs.ts";

/** A followed log that has two lines so far. `append` adds the rest, and ends it. */
async function liveLog() {
  let append: (text: string) => void;
  const rest = new Promise<string>((resolve) => {
    append = resolve;
  });
  const source = {
    name: "a.log",
    location: "a.log",
    async *read() {
      yield { type: "bytes", bytes: Buffer.from(klog("10:00:00", "hello", { source: "x.go:1" }).repeat(2)) };
      yield { type: "state", state: "live" };
      yield { type: "bytes", bytes: Buffer.from(await rest) };
    },
  };
  const store = storeOn([source], { follow: true });
  await store.until(() => store.loaded && store.eventCount);
  return { store, append };
}

test("a program that shows only later is counted for the events before it too", async () => {
  const { store, append } = await liveLog();
  const selection = await select(store, "", { facets: ["program", "severity"] });
  expect([...selection.counts("program").keys()]).toEqual([null]);
  append(readFileSync("samples/healthy.log", "utf8"));
  await store.until(() => store.ended);
  await selection.until(() => selection.settled);
  expect([...selection.counts("program")]).toEqual([["kube-apiserver", store.eventCount]]);
});

test("a misspelt word is corrected once what was meant arrives", async () => {
  const { store, append } = await liveLog();
  const selection = await select(store, "~promethues");
  expect(selection.count).toBe(0);
  append(klog("10:00:01", "prometheus is down"));
  await selection.until(() => selection.count);
  expect(selection.corrections).toEqual([{ typed: "promethues", found: ["prometheus"] }]);
});
