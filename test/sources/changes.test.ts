// Files that change, or cannot be read, between being found and being read to their end.

import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { gzipSync } from "node:zlib";
import { expect, onTestFinished, test } from "vitest";
import { openSources } from "../../src/sources/open.ts";
import { readText, snapshotText, TextGoneError, withText } from "../../src/store/text.ts";
import { BIN } from "../support/command.ts";
import { launch } from "../support/terminal.ts";
import { folder, line, lines, read } from "./watch.ts";

/** Opens a log, lets `change` act, and reads until the log ends or is live. */
async function readAfter(input, change, follow = false) {
  const sources = await openSources([input], { follow });
  onTestFinished(sources.close);
  change();
  let text = "";
  for await (const arrival of sources.initial[0].read()) {
    if (arrival.type === "bytes") text += arrival.bytes;
    if (arrival.type === "loss") text += "(loss)";
    if (arrival.type === "state") break;
  }
  return text;
}

const ROTATIONS = {
  compressed(path) {
    fs.writeFileSync(`${path}.1.gz`, gzipSync(fs.readFileSync(path)));
    fs.rmSync(path);
  },
  "copied and truncated": (path) => fs.copyFileSync(path, `${path}.1`),
  renamed: (path) => fs.renameSync(path, `${path}.1`),
};

test.each(Object.entries(ROTATIONS))(
  "a file that is %s before it is reached is read from its copy",
  async (_, rotate) => {
    for (const follow of [false, true]) {
      const path = folder({ "api.log": lines(1, 2) })("api.log");
      const change = () => {
        rotate(path);
        fs.writeFileSync(path, line(3));
      };
      expect(await readAfter(path, change, follow)).toBe(lines(1, follow ? 3 : 2));
    }
  },
);

test("a file whose text is gone is an error, or while following a loss", async () => {
  const start = (follow) => {
    const path = folder({ "api.log": line(1) })("api.log");
    return readAfter(path, () => fs.writeFileSync(path, line(2)), follow);
  };
  await expect(start(false)).rejects.toThrow("was removed or rewritten");
  expect(await start(true)).toBe(`(loss)${line(2)}`);
});

test("a file that is rewritten in mid-read gives none of its new text", async () => {
  const path = folder({ "api.log": lines(1, 200_000) })("api.log");
  const sources = await openSources([path], { follow: false });
  let text = "";
  async function readAll() {
    for await (const { bytes } of sources.initial[0].read()) {
      if (!text) fs.writeFileSync(path, lines(2, 200_009));
      text += bytes;
    }
  }
  await expect(readAll()).rejects.toThrow("rewritten while it was being read");
  expect(lines(1, 200_000).startsWith(text)).toBe(true);
});

test.each([
  ["is added to", lines(1, 999), true],
  ["is rewritten with more", lines(2, 999), false],
  ["has its last line changed, and more added", lines(1, 499) + lines(501, 999), false],
  ["has one word changed", lines(1, 500).replace("event 250", "other 250"), false],
])("text that is read where it lies, in a file that %s", (_, content, isIntact) => {
  const path = folder({ "api.log": lines(1, 500) })("api.log");
  fs.utimesSync(path, 1e9, 1e9);
  const fd = fs.openSync(path, "r");
  onTestFinished(() => fs.closeSync(fd));
  const text = snapshotText(fd);
  fs.writeFileSync(path, content);
  if (isIntact) expect(withText(text, String)).toBe(lines(1, 500));
  else expect(() => readText(text, 9999, 10_099)).toThrow(TextGoneError);
});

test("the screen says that a large file was rewritten, and shows none of its new text", async () => {
  const path = folder({ "api.log": lines(1, 60_000) })("api.log");
  const user = launch([path]);
  await user.sees("60,000");
  fs.writeFileSync(path, lines(1, 70_000).replaceAll("event", "fresh"));
  user.presses("2", "G");
  await user.sees("truncated or rewritten");
  await user.noLongerSees("fresh");
});

test("a text that is lent stays as it is while another is", () => {
  const fd = fs.openSync(folder({ "api.log": "onetwo" })("api.log"), "r");
  onTestFinished(() => fs.closeSync(fd));
  const [one, two] = [0, 3].map((offset) => ({ fd, offset, length: 3 }));
  withText(one, String);
  expect(withText(one, (outer) => withText(two, (inner) => `${outer} ${inner}`))).toBe("one two");
});

test("in a directory, a log that is not text or is damaged from its start is a loss", async () => {
  const binary = Buffer.alloc(999, 1);
  const at = folder({ "a.log": line(1), "b.log": binary, "c.gz": gzipSync(line(2)).subarray(0, 11), tool: binary });
  fs.symlinkSync(at("nothing"), at("link"));
  const { losses, notes } = await read([at()]);
  expect(losses).toEqual([expect.stringContaining("b.log is a binary"), expect.stringContaining("c.gz is compressed")]);
  expect(notes).toEqual(["skipped, as not logs: link, tool"]);
});

test.skipIf(process.getuid() === 0)("so are a file and a directory that refuse", async () => {
  const at = folder({ "a.log": line(1), out: line(2), "closed/b.log": line(3) });
  for (const name of ["out", "closed"]) fs.chmodSync(at(name), 0);
  const { losses } = await read([at()]).finally(() => fs.chmodSync(at("closed"), 0o700));
  expect(losses).toEqual(["closed", "out"].map((name) => expect.stringContaining(`${at(name)} cannot be read`)));
});

test("more large logs than may be open at once are all read", () => {
  const at = folder();
  for (let n = 0; n < 50; n++)
    fs.writeFileSync(
      at(`${n}.log`),
      line(n)
        .replace("\n", `${"x".repeat(20_000)}\n`)
        .repeat(100),
    );
  const command = ["-c", 'ulimit -n 64; exec "$@"', "sh", process.execPath, BIN, "--count", at()];
  expect(spawnSync("sh", command, { encoding: "utf8" })).toMatchObject({ status: 0, stdout: "5000\n", stderr: "" });
});
