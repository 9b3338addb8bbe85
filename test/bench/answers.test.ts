import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { namespaces } from "../../bench/checks.ts";
import { prepareInput } from "../../bench/inputs.ts";
import { FORMS } from "../../bench/logs/forms.ts";
import { MAIN_JOBS } from "../../bench/suites/goals.ts";
import { KAPLORE } from "../support/terminal.ts";

const work = mkdtempSync(join(tmpdir(), "kaplore-bench-"));
afterAll(() => rmSync(work, { recursive: true }));

async function expectTheTruth(args, check, spec = {}) {
  const input = await prepareInput(work, { bytes: 2e6, ...spec });
  const output = execFileSync(process.execPath, [KAPLORE, ...args, input.path], { stdio: "pipe" });
  expect(() => check(output, input)).not.toThrow();
}

test.each(MAIN_JOBS)("$job gives the generator's answer", ({ args, check, input }) =>
  expectTheTruth(args, check, input),
);

test.each(Object.keys(FORMS))("a log in %s form has the generator's namespaces", (form) =>
  expectTheTruth(["--count-by", "namespace", "-o", "json"], namespaces, { form, bytes: 500_000 }),
);
