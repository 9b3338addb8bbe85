import { expect, test } from "vitest";
import { printableBytes } from "../../src/output/printable-bytes.ts";
import { printable } from "../../src/util/printable.ts";

test("bytes are made printable as their text is, wherever a character stands", () => {
  const wrong = [];
  for (let code = 0; code <= 0xffff; code++) {
    for (const before of code < 0x2100 ? [0, 1, 2, 3, 4] : [0]) {
      for (const after of ["", " and more"]) {
        const bytes = Buffer.from("a".repeat(before) + String.fromCharCode(code) + after);
        if (printableBytes(bytes).toString() !== printable(bytes.toString())) wrong.push(code);
      }
    }
  }
  expect(wrong).toEqual([]);
});

test("bytes that are not UTF-8 are replaced", () => {
  expect(printableBytes(Buffer.from([0x61, 0x9b, 0x62]))).toEqual(Buffer.from("a\ufffdb"));
});
