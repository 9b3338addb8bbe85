// The follower over the real disk, with a writer that acts between any two of its operations.

import fs from "node:fs";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import type { Disk } from "../../src/sources/files/disk.ts";
import { openFiles } from "../../src/sources/files/files.ts";
import { localDisk } from "../../src/sources/files/local.ts";
import { folder, line } from "./watch.ts";

const OPERATIONS_TO_SETTLE = 2000;

/** A long run of steps with no pause is what a follower comes back to after a cut connection. */
const steps = fc.array(
  fc.record({
    action: fc.constantFrom("write", "write", "half", "rename", "copytruncate", "compress"),
    pause: fc.oneof(fc.constant(0), fc.nat(3), fc.nat(15)),
  }),
  { maxLength: 25, size: "max" },
);

function writer(path: string) {
  let written = "";
  let rest = "";
  let count = 0;
  let rotations = 0;
  const append = (text: string) => {
    fs.appendFileSync(path, text);
    written += text;
  };
  const finish = () => {
    append(rest);
    rest = "";
  };
  const rotate = (move: (to: string) => void) => () => {
    finish();
    move(`${path}.20260304-${100_000 + rotations++}`);
    fs.writeFileSync(path, "");
  };
  return {
    written: () => written,
    write() {
      finish();
      append(line(++count));
    },
    half() {
      finish();
      append(line(++count).slice(0, 25));
      rest = line(count).slice(25);
    },
    rename: rotate((to) => fs.renameSync(path, to)),
    copytruncate: rotate((to) => fs.copyFileSync(path, to)),
    compress: rotate((to) => {
      fs.writeFileSync(`${to}.gz`, gzipSync(fs.readFileSync(path)));
      fs.rmSync(path);
    }),
  };
}

test("any interleaving of writes, rotations and cuts gives each line once, in order", async () => {
  const property = fc.asyncProperty(steps, async (plan) => {
    const path = folder({ "api.log": "" })("api.log");
    const app = writer(path);
    const pending = [...plan, { action: "write", pause: 0 }];
    const stop = new AbortController();
    let wait = Infinity;
    const meddled =
      (operation) =>
      (...args) => {
        for (wait--; wait < 0 && pending.length > 0; ) {
          const { action, pause } = pending.shift();
          app[action]();
          wait = pause - 1;
        }
        if (wait < -OPERATIONS_TO_SETTLE) stop.abort();
        return operation(...args);
      };
    const disk: Disk = {
      ...localDisk,
      pollMs: 0,
      stat: meddled(localDisk.stat),
      list: meddled(localDisk.list),
      open(info) {
        const file = meddled(localDisk.open)(info);
        return { ...file, read: meddled(file.read) };
      },
    };
    const { drafts } = await openFiles(disk, [path], { follow: true, signal: stop.signal, notes: [], losses: [] });
    let text = "";
    try {
      for await (const arrival of drafts[0].read({ signal: stop.signal, interject() {} })) {
        if (arrival.type === "state" && wait === Infinity) wait = 0;
        if (arrival.type === "bytes") text += arrival.bytes;
        if (arrival.type === "file") expect(text).toMatch(/(^|\n)$/);
        // A few more operations, in which nothing may come again.
        if (pending.length === 0 && text === app.written()) wait = Math.min(wait, 20 - OPERATIONS_TO_SETTLE);
      }
    } catch (error) {
      if (error.name !== "AbortError") throw error;
    }
    expect(text).toBe(app.written());
  });
  await fc.assert(property, { seed: 20260304, numRuns: 200, endOnFailure: true });
});

test("a writer is given time to finish its line in a file that has been renamed", async () => {
  const path = folder({ "api.log": "half" })("api.log");
  const stop = new AbortController();
  let isRotated = false;
  const disk: Disk = {
    ...localDisk,
    pollDelay: () => 0,
    // With `pollDelay` given, the follower asks for this only as it waits for the rest of a line.
    get pollMs() {
      fs.appendFileSync(`${path}.1`, " a line\n");
      return 0;
    },
  };
  const { drafts } = await openFiles(disk, [path], { follow: true, signal: stop.signal, notes: [], losses: [] });
  let text = "";
  for await (const arrival of drafts[0].read({ signal: stop.signal, interject() {} })) {
    if (arrival.type === "bytes") text += arrival.bytes;
    if (text.endsWith(line(1))) break;
    if (arrival.type !== "state" || isRotated) continue;
    fs.renameSync(path, `${path}.1`);
    fs.writeFileSync(path, line(1));
    isRotated = true;
  }
  expect(text).toBe(`half a line\n${line(1)}`);
});
