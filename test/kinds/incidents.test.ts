// Small invented logs of real kinds of incident, each with a model-labelled answer.
import { readdirSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { diagnose } from "../../src/analysis/findings/diagnose.ts";
import { select, storeOf } from "../support/logs.ts";

const FOLDER = fileURLToPath(new URL("incidents/", import.meta.url));
const ANSWERS = JSON.parse(readFileSync(`${FOLDER}answers.json`, "utf8"));

test("every log has an answer", () => {
  expect(
    readdirSync(FOLDER)
      .filter((name) => name.endsWith(".log"))
      .sort(),
  ).toEqual(
    Object.keys(ANSWERS)
      .map((name) => `${name}.log`)
      .sort(),
  );
});

test.each(Object.entries(ANSWERS))("%s", async (name, { top, absent }) => {
  const store = await storeOf(readFileSync(`${FOLDER}${name}.log`, "utf8"));
  const { findings } = await diagnose(await select(store)).result();
  if (top)
    expect(findings[0]).toMatchObject({
      ...top,
      ...(top.subject && { subject: expect.stringContaining(top.subject) }),
    });
  else expect(findings.filter(({ severity }) => severity !== "notice")).toEqual([]);
  expect(findings.filter(({ kind }) => absent.includes(kind))).toEqual([]);
  for (const { query, example } of findings) {
    expect((await select(store, query)).has(example), query).toBe(true);
  }
});
