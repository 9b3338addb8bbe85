import { execFile } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterAll, describe, expect, test } from "vitest";
import { BLOCK_BYTES } from "../../src/decode/limits.ts";
import type { LogEvent } from "../../src/parse/event.ts";
import { KAPLORE } from "../support/terminal.ts";
import { collapse, FORMS } from "./forms.ts";

const folder = mkdtempSync(join(tmpdir(), "kaplore-forms-"));
afterAll(() => rmSync(folder, { recursive: true }));

// The sample's own year is taken out, so that its traces agree with the wrappers.
const sample = readFileSync(new URL("../../samples/incident.log", import.meta.url), "utf8").replace(
  /(\(\d\d-\w{3}-|"ts":")\d{4}/g,
  "$12026",
);
const linesOf = (text: string) => text.slice(0, -1).split("\n");

/** What must not depend on the form: a wrapper may add a zone and name the writer, and lines are numbered otherwise. */
async function meaningOf(text: string) {
  const path = join(mkdtempSync(join(folder, "log-")), "apiserver.log");
  writeFileSync(path, text);
  const { stdout } = await promisify(execFile)(process.execPath, [KAPLORE, "-o", "json", path], { maxBuffer: 2 ** 30 });
  return linesOf(stdout.replace(/(:\d\d\.\d+)(?:Z|\+00:00)"/g, '$1"')).map((line) => {
    const { origin: _, program: _p, host: _h, line: _l, ...event }: LogEvent = JSON.parse(line);
    return event;
  });
}

const withoutSpacing = (events: unknown[]) => events.map((event) => JSON.stringify(event).replace(/\\[nt]| /g, ""));

describe("through the command", async () => {
  const clean = await meaningOf(sample);

  test("the sample has traces and namespaces to compare", () => {
    expect(clean.filter(({ trace, namespace }) => trace?.children.length && namespace).length).toBeGreaterThan(5);
  });

  test.each(Object.entries(FORMS))("%s gives the same events, trees and times", async (_, form) => {
    expect(await meaningOf(form(linesOf(sample)))).toEqual(clean);
  });

  test("so does collapsed text, but for its spacing", async () => {
    expect(withoutSpacing(await meaningOf(collapse(sample)))).toEqual(withoutSpacing(clean));
  });

  test("and a log of many segments, which is wrapped from its middle on", async () => {
    const half = sample.repeat(Math.ceil((3 * BLOCK_BYTES) / sample.length));
    const expected = withoutSpacing(await meaningOf(half + half));
    expect(expected).toHaveLength((2 * half.length * clean.length) / sample.length);
    for (const rest of [FORMS.timestamps(linesOf(half)), collapse(half)]) {
      expect(withoutSpacing(await meaningOf(half + rest))).toEqual(expected);
    }
  });
});
