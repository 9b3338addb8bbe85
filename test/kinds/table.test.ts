import { readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { LiteralIndex } from "../../src/kinds/literals.ts";
import { matchMessage } from "../../src/kinds/matcher.ts";
import { ALL_KINDS, KINDS } from "../../src/kinds/table.ts";
import { latin1View } from "../../src/util/latin1.ts";
import { clockAt, diagnosisOf, klog } from "../support/logs.ts";

const SOURCE = { file: "", source: "" };
const samplesOf = ({ samples, pattern, literal }) => samples ?? (pattern ? [] : [literal].flat());
const signatures = ALL_KINDS.flatMap((kind) => (kind.signatures ?? []).map((signature) => ({ kind, signature })));

describe.each(
  signatures.map((each, rank) => ({ ...each, rank, name: `${each.kind.name}: ${[each.signature.literal].flat()[0]}` })),
)("$name", ({ kind, signature, rank }) => {
  test("has samples, and is the first to match each", () => {
    expect(samplesOf(signature)).not.toEqual([]);
    for (const sample of samplesOf(signature)) {
      expect(matchMessage({ ...SOURCE, body: sample }, Boolean(signature.isInfo)), sample).toMatchObject({
        kind: kind.name,
        witness: expect.stringMatching(new RegExp(` ${rank}$`)),
      });
    }
  });

  test("is found as well inside a quoted error", () => {
    const quotable = samplesOf(signature).filter((sample) => !/^"|\w="|\n/.test(sample));
    for (const sample of signature.pattern?.source.includes("^") ? [] : quotable) {
      const wrapped = `"Unhandled Error" err=${JSON.stringify(sample)}`;
      expect(matchMessage({ ...SOURCE, body: wrapped }, false), wrapped).toMatchObject({ kind: kind.name });
    }
  });

  test.runIf(kind.judge && kind.name !== "routine")("gives a finding in whole words", async () => {
    for (const sample of samplesOf(signature)) {
      const log = Array.from({ length: 60 }, (_, at) => klog(clockAt(at * 5), sample, { letter: "E" })).join("");
      const { findings } = await diagnosisOf(log);
      expect(
        findings.map((finding) => finding.kind),
        sample,
      ).toContain(kind.depth === "unknown" ? "unexplained" : kind.name);
      for (const { title, details, advice } of findings)
        expect([title, ...details, advice].join("\n")).not.toMatch(/undefined|NaN|\[object|: $/m);
    }
  });
});

test.each(KINDS.flatMap(({ name, lookAlikes = [] }) => lookAlikes.map((message) => [name, message])))(
  "no %s: %s",
  async (name, message) => {
    const log = [0, 1, 2].map((at) => klog(clockAt(at), message, { letter: "E" })).join("");
    expect((await diagnosisOf(log)).findings.map(({ kind }) => kind)).not.toContain(name);
  },
);

test("every kind that a mechanism names exists", () => {
  const named = KINDS.flatMap(({ causedBy = [], partOf }) => [...causedBy, ...(partOf?.mechanisms ?? [])]).flatMap(
    ({ kinds }) => kinds,
  );
  expect(named.filter((name) => !KINDS.some((kind) => kind.name === name))).toEqual([]);
});

test("the index finds every literal that a text has, in any case", () => {
  const word = fc.string({ unit: fc.constantFrom(..."abAB :/é"), minLength: 7, maxLength: 12 });
  fc.assert(
    fc.property(fc.array(word, { minLength: 1 }), fc.string(), fc.string(), (literals, before, after) => {
      const index = new LiteralIndex(literals.map((text, id) => ({ text, id })));
      for (const literal of literals) {
        const text = before + literal.toUpperCase() + after;
        const present = literals.flatMap((each, id) => (text.toLowerCase().includes(each.toLowerCase()) ? id : []));
        // The literals stand outside the range too, where they must not be found.
        const outside = literals.join("");
        const bytes = latin1View(outside + text + outside);
        expect(index.idsIn(bytes, outside.length, outside.length + text.length)).toEqual(present);
      }
    }),
    { seed: 11, numRuns: 200 },
  );
});

test("the index finds a literal whose quotes are escaped, wherever it lies", () => {
  const index = new LiteralIndex([
    { text: 'webhook "guard.policy" failed', id: 3 },
    { text: "ten letters", id: 1 },
  ]);
  for (let indent = 0; indent < 12; indent++) {
    const text = `${" ".repeat(indent)}webhook \\\\\\"guard.policy\\" failed`;
    expect(index.idsIn(latin1View(text), 0, text.length)).toEqual([3]);
  }
});

test("the manual's table of kinds is the code's", async () => {
  const page = new URL("../../docs/kinds.md", import.meta.url);
  const rows = KINDS.toSorted((a, b) => a.name.localeCompare(b.name)).map(
    ({ name, help }) => `| \`${name}\` | ${help.seen} | ${help.severity} |\n`,
  );
  const [head] = readFileSync(page, "utf8").split(/(?<=\| --- \|\n)/);
  await expect(head + rows.join("")).toMatchFileSnapshot(page.pathname);
});
