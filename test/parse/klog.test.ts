import fc from "fast-check";
import { expect, test } from "vitest";
import { clockAt, klogHeaderAt, readKlogHeader } from "../../src/decode/klog.ts";
import { latin1View } from "../../src/util/latin1.ts";
import { timeOfDay } from "../../src/util/time.ts";
import { eventsOf, klog } from "../support/logs.ts";

const HEADERS = [
  "I0304 10:15:02.123456       1 controller.go:624] text",
  "I0304 10:15:02.123456       1 controller.go:62] text that goes on",
  "W1231 23:59:59.999999 4194303 mutating/dispatcher.go:9]",
  "E0304 00:00:00.000000 1 a.go:1] collapsed, and so shorter",
];
const recognised = (text: string, at = 0) => klogHeaderAt(text, latin1View(text), at);

test("a header that differs from a known one in any byte is read for itself", () => {
  const edit = fc.tuple(fc.nat(55), fc.constantFrom(..."09/:. ]IWa\x00\n\x7f\x80\xb9\xff"));
  fc.assert(
    fc.property(fc.constantFrom(...HEADERS), fc.array(edit, { maxLength: 2 }), fc.nat(90), (header, edits, length) => {
      const edited = edits.reduce((text, [at, byte]) => text.slice(0, at) + byte + text.slice(at + 1), header);
      const text = `${header}\n${edited.slice(0, length)}`;
      const at = header.length + 1;
      expect(recognised(text)).toEqual(readKlogHeader(header, 0));
      const read = readKlogHeader(text, at);
      expect(recognised(text, at)).toEqual(read);
      if (read) expect(clockAt(latin1View(text), at)).toBe(timeOfDay(text, at + 6));
    }),
    { seed: 11, numRuns: 5000 },
  );
});

test("a log with more places than are remembered keeps each one's source", async () => {
  const sources = Array.from({ length: 20_000 }, (_, index) => `controller.go:${index % 9000}`);
  const events = await eventsOf(sources.map((source) => klog("10:00:00", "x", { source })).join(""));
  expect(events.map(({ source }) => source)).toEqual(sources);
});
