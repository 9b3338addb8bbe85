// Feeds damaged logs, in every saved form, to the decoder and the parsers.
// Usage: npx tsx scripts/fuzz.ts SECONDS [SEED] [LOG…]
import assert from "node:assert";
import { mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { splitPlain } from "../src/decode/split.ts";
import { describe } from "../src/parse/describe.ts";
import { ParsedEvent } from "../src/parse/parsed-event.ts";
import { readRecord } from "../src/parse/record.ts";
import { templateOf } from "../src/parse/template.ts";
import { collapse, FORMS } from "../test/decode/forms.ts";
import { decode } from "../test/decode/support.ts";

/** No input here is above a megabyte or two, so more CPU time than this shows work that is more than linear. */
const SLOW_MS = 2000;
const FRAGMENTS = [...'\n\r\t "\\{}[]():,=<>-0/\0\x1b\xff', "Trace[1]: ", '["', '---"', "=<\n", "\n >", "1e999", "\\u"];

const [seconds = "60", seed = String(Date.now()), ...paths] = process.argv.slice(2);
const logs = (paths.length > 0 ? paths : ["samples/incident.log"]).map((path) =>
  readFileSync(path, "utf8").split("\n"),
);
const forms = [...Object.values(FORMS), (lines: string[]) => collapse(lines.join("\n"))];

const anywhere = fc.noBias(fc.nat());
const damage = fc.record({
  at: anywhere,
  removed: fc.constantFrom(0, 0, 1, 5, 80),
  added: fc.constantFrom("", ...FRAGMENTS),
  times: fc.oneof({ weight: 100, arbitrary: fc.constantFrom(1, 1, 1, 2, 300) }, fc.constant(30_000)),
});
const damaged = fc
  .tuple(
    fc.constantFrom(...logs),
    anywhere,
    fc.oneof(fc.constant(FORMS.plain), fc.constantFrom(...forms)),
    fc.array(damage),
  )
  .map(([lines, from, form, damages]) => {
    let text = Buffer.from(form(lines.slice(from % lines.length).slice(0, 30))).toString("latin1");
    for (const { at, removed, added, times } of damages) {
      const place = at % (text.length + 1);
      text = text.slice(0, place) + added.repeat(times) + text.slice(place + removed);
    }
    return text;
  });

const CONTEXT = {
  input: "fuzz",
  line: 1,
  program: "kube-apiserver",
  host: null,
  time: Date.UTC(2026, 2, 4),
  offset: 0,
};

function parse(text: string): void {
  const record = text.slice(0, -1);
  JSON.stringify([describe(record, CONTEXT), templateOf(new ParsedEvent(readRecord(record), CONTEXT.program))]);
}

let runs = 0;
function check(text: string, size: number): void {
  runs++;
  const before = process.cpuUsage();
  const bytes = Buffer.from(text, "latin1");
  const events = decode(bytes);
  assert.deepStrictEqual(decode(bytes, [size]), events, "the cuts changed the events");
  const lines = splitPlain(text)?.lines;
  if (lines)
    assert.deepStrictEqual(
      lines,
      events.map(({ line }) => line),
      "splitting in place gave other events",
    );
  for (const event of events) parse(event.text);
  assert(process.cpuUsage(before).user / 1000 < SLOW_MS, "too slow");
}

const result = fc.check(fc.property(damaged, fc.integer({ min: 20, max: 5000 }), check), {
  seed: Number(seed),
  numRuns: Number.MAX_SAFE_INTEGER,
  interruptAfterTimeLimit: Number(seconds) * 1000,
});
console.log(`${runs} inputs from seed ${seed}`);
if (result.counterexample) {
  const [text, size] = result.counterexample;
  const path = join(mkdtempSync(join(tmpdir(), "kaplore-fuzz-")), "failing.log");
  writeFileSync(path, text, "latin1");
  console.error(`${path}, in pieces of ${size} bytes:`, String((result.errorInstance as Error).stack).slice(0, 2000));
  process.exitCode = 1;
}
