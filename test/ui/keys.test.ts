import { PassThrough } from "node:stream";
import { expect, test, vi } from "vitest";
import { readKeys } from "../../src/ui/terminal/keys.ts";

async function expectKeys(chunks, expected) {
  const stream = new PassThrough();
  const keys = [];
  readKeys(stream, (key) => keys.push(key.name ?? key));
  for (const chunk of chunks) stream.write(chunk);
  await vi.waitFor(() => expect(keys).toEqual(expected));
}

const TYPED = "jG/ é日\x1b[B\x1bOA\x1b[6~\x1b[Z\t\r\x7f\x13\x1b[1;5D";
const NAMES = [..."jG/ é日", "down", "up", "pagedown", "shift+tab", "tab", "enter", "backspace", "ctrl+s", "ctrl+left"];

test("keys that arrive together", () => expectKeys([TYPED], NAMES));

test("keys that arrive a byte at a time", () =>
  expectKeys(
    [...Buffer.from(TYPED)].map((byte) => Buffer.of(byte)),
    NAMES,
  ));

test.each([
  ["\x1b", ["escape"]],
  ["\x1b\x1b", ["escape", "escape"]],
  ["\x1b\x1b\x1b", ["escape", "escape", "escape"]],
  ["\x1bq", ["escape", "q"]],
  ["\x1b/a", ["escape", "/", "a"]],
  ["\x1bG", ["escape", "G"]],
  ["\x1b\t", ["escape", "tab"]],
  ["\x1b\r", ["escape", "enter"]],
  ["\x1b\x1bj", ["escape", "escape", "j"]],
  ["\x1b\x1b[B", ["escape", "down"]],
])("Escape is a key of its own in %j", (typed, names) => expectKeys([typed], names));

test("a paste is text, not keys", () => expectKeys(["\x1b[200~q\r", "x\x1b[201~j"], [{ paste: "q\rx" }, "j"]));
