// The ways in which a followed file is rotated. Each story is told of the local disk and of ssh.

import fs from "node:fs";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { folder, follow, line, lines, until } from "./watch.ts";

export const cri = (text: string) => text.replace(/^(?=.)/gm, "2026-03-04T10:15:02.1Z stderr F ");

export function rotationStories(prefix: string) {
  async function start(text = lines(1, 3), others = {}) {
    const at = folder({ ...others, "api.log": text });
    const { log } = await follow([prefix + at("api.log")]);
    return { at, log, path: at("api.log") };
  }

  test("a file that starts empty, and a line that comes in halves", async () => {
    const { log, path } = await start("");
    fs.appendFileSync(path, line(1).slice(0, 9));
    await log.shows(line(1).slice(0, 9));
    fs.appendFileSync(path, line(1).slice(9));
    await log.shows(line(1));
  });

  test("a rename, with what is still added to the old file before and after the new one begins", async () => {
    const { at, log, path } = await start(lines(1, 3), { "api.log.2": line(0) });
    fs.renameSync(path, at("api.log.1"));
    fs.writeFileSync(path, "");
    fs.appendFileSync(at("api.log.1"), line(4));
    await log.shows(lines(1, 4));
    fs.appendFileSync(at("api.log.1"), line(5));
    fs.appendFileSync(path, line(6));
    await log.shows(lines(1, 6));
    fs.appendFileSync(at("api.log.1"), line(7));
    await log.shows(lines(1, 7));
  });

  test("a line that is added to the old file waits for the end of the new file's line", async () => {
    const { at, log, path } = await start();
    fs.renameSync(path, at("api.log.1"));
    fs.writeFileSync(path, "new");
    await log.shows(`${lines(1, 3)}new`);
    fs.appendFileSync(at("api.log.1"), line(4));
    fs.appendFileSync(path, " line\n");
    await log.shows(`${lines(1, 3)}new line\n${line(4)}`);
  });

  test("a rename to any name, which leaves half a line behind", async () => {
    const { at, log, path } = await start();
    fs.renameSync(path, at("kept"));
    fs.appendFileSync(at("kept"), "half");
    fs.writeFileSync(path, line(4));
    await log.shows(`${lines(1, 3)}half\n${line(4)}`);
  });

  test("copy-and-truncate, with unread lines in the copy and a file that has outgrown its old size", async () => {
    const { at, log, path } = await start();
    fs.writeFileSync(at("api.log.1"), lines(1, 5));
    fs.writeFileSync(path, lines(6, 40));
    await log.shows(lines(1, 40));
    expect(log.notes).toEqual([]);
  });

  test("copy-and-truncate to any name, with unread lines in the copy", async () => {
    const { at, log, path } = await start();
    fs.writeFileSync(at("saved"), lines(1, 5));
    fs.writeFileSync(path, line(6));
    await log.shows(lines(1, 6));
    expect(log.notes).toEqual([]);
  });

  test("a new log in a directory that has the inode of one that was there before", async () => {
    const at = folder({ "notes.txt": "no log" });
    const { logs } = await follow([prefix + at()]);
    fs.writeFileSync(at("notes.txt"), line(1));
    fs.renameSync(at("notes.txt"), at("new.log"));
    await until(() => expect(logs.map((each) => each.text())).toEqual([line(1)]));
  });

  test("a copy that was made before the last lines were written is not read again", async () => {
    const { at, log, path } = await start();
    fs.copyFileSync(path, at("api.log.1"));
    fs.appendFileSync(path, line(4));
    await log.shows(lines(1, 4));
    fs.writeFileSync(path, line(5));
    await log.shows(lines(1, 5));
  });

  test("truncation under a writer that keeps its offset, which leaves a hole", async () => {
    const { log, path } = await start();
    const writer = fs.openSync(path, "r+");
    fs.truncateSync(path);
    fs.writeSync(writer, line(4), 700_000);
    fs.closeSync(writer);
    await log.shows(lines(1, 4));
    expect(log.notes).toEqual([expect.stringContaining("was truncated")]);
  });

  test("a rotation that compresses the old file at once", async () => {
    const { at, log, path } = await start();
    fs.appendFileSync(path, line(4));
    fs.writeFileSync(at("api.log.1.gz"), gzipSync(lines(1, 4)));
    fs.rmSync(path);
    fs.writeFileSync(path, line(5));
    await log.shows(lines(1, 5));
  });

  test("removal and return", async () => {
    const { log, path } = await start();
    fs.rmSync(path);
    await log.is("is gone");
    fs.writeFileSync(path, line(4));
    await log.shows(lines(1, 4));
    await log.is(/^live$/);
  });

  test("a file that is removed, or moved to another folder, is read to its end", async () => {
    const { log, path } = await start();
    const writer = fs.openSync(path, "a");
    fs.rmSync(path);
    fs.writeSync(writer, line(4));
    fs.closeSync(writer);
    await log.shows(lines(1, 4));
    fs.writeFileSync(path, line(5));
    await log.shows(lines(1, 5));
    const elsewhere = folder()("api.log");
    fs.renameSync(path, elsewhere);
    fs.appendFileSync(elsewhere, line(6));
    fs.writeFileSync(path, line(7));
    await log.shows(lines(1, 7));
  });

  test("catching up between a copy and its truncation repeats nothing", async () => {
    const { at, log, path } = await start();
    fs.writeFileSync(at("api.log.2"), lines(1, 4));
    fs.writeFileSync(at("api.log.1"), lines(5, 8));
    fs.writeFileSync(path, lines(5, 9));
    await log.shows(lines(1, 9));
    fs.writeFileSync(path, line(10));
    await log.shows(lines(1, 10));
  });

  test("replacement by a longer copy, as rsync does it", async () => {
    const { at, log, path } = await start();
    fs.writeFileSync(at(".part"), lines(1, 5));
    fs.renameSync(at(".part"), path);
    await log.shows(lines(1, 5));
  });

  test("a link to a container's file, through the kubelet's rotation", async () => {
    const at = folder({ "pods/c/0.log": cri(line(1)) });
    fs.symlinkSync(at("pods/c/0.log"), at("api.log"));
    const { log } = await follow([prefix + at("api.log")]);
    fs.appendFileSync(at("pods/c/0.log"), cri(line(2)));
    fs.renameSync(at("pods/c/0.log"), at("pods/c/0.log.20260304-101502"));
    fs.writeFileSync(at("pods/c/0.log"), cri(line(3)));
    await log.shows(cri(lines(1, 3)));
  });

  test("a directory gains a restarted container's file, and a new log", async () => {
    const at = folder({ "c/0.log": cri(line(1)) });
    const { log, logs } = await follow([prefix + at()]);
    fs.writeFileSync(at("c/1.log"), cri(line(2)));
    await log.shows(cri(lines(1, 2)));
    fs.renameSync(at("c/1.log"), at("c/1.log.20260304-101502"));
    fs.writeFileSync(at("c/1.log"), cri(line(3)));
    fs.writeFileSync(at("new.log"), line(9));
    await log.shows(cri(lines(1, 3)));
    await until(() => expect(logs.map((each) => each.text())).toEqual([cri(lines(1, 3)), line(9)]));
  });

  test("a file of a directory that is renamed to any name is not read a second time", async () => {
    const at = folder({ "api.log": line(1) });
    const { log, logs } = await follow([prefix + at()]);
    for (const n of [2, 3]) {
      fs.renameSync(at("api.log"), at(`before-${n}.log`));
      fs.writeFileSync(at("api.log"), line(n));
      await log.shows(lines(1, n));
    }
    fs.writeFileSync(at("new.log"), line(9));
    await until(() => expect(logs.map((each) => each.text())).toEqual([lines(1, 3), line(9)]));
  });

  test.each(["api.1.log", "api.log.old", "old/api.log"])("copy-and-truncate to %s adds no log", async (copy) => {
    const at = folder({ "api.log": "", "old/.keep": "" });
    const { log, logs } = await follow([prefix + at()]);
    for (const n of [1, 2]) {
      fs.appendFileSync(at("api.log"), line(n));
      await log.shows(lines(1, n));
      fs.copyFileSync(at("api.log"), at(`${n}.tmp`));
      fs.renameSync(at(`${n}.tmp`), at(copy));
      fs.truncateSync(at("api.log"));
    }
    fs.writeFileSync(at("new.log"), line(9));
    await until(() => expect(logs.map((each) => each.text())).toEqual([lines(1, 2), line(9)]));
  });

  test("--tail starts at the last lines", async () => {
    const at = folder({ "api.log": lines(1, 9000) });
    const { log } = await follow([prefix + at("api.log")], { tail: 2 });
    fs.appendFileSync(at("api.log"), line(9001));
    await log.shows(lines(8999, 9001));
  });

  test("--tail of UTF-16 too", async () => {
    const at = folder({ "api.log": Buffer.from(`\ufeff${lines(1, 9000)}`, "utf16le") });
    const { log } = await follow([prefix + at("api.log")], { tail: 2 });
    fs.appendFileSync(at("api.log"), line(9001), "utf16le");
    await log.shows(lines(8999, 9001));
  });
}
