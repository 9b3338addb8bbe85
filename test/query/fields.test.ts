import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { term } from "../../src/query/edit.ts";
import { FIELD_TABLE, FIELDS } from "../../src/store/fields.ts";
import { select, storeOf } from "../support/logs.ts";

const samples = FIELDS.flatMap((field) => FIELD_TABLE[field].samples.map(([log, value]) => ({ field, log, value })));

test.each(samples)("$field reads $value, and a query finds it", async ({ field, log, value }) => {
  const store = await storeOf(`${log}\n`);
  expect((await select(store, term(field, value))).count).toBe(1);
  expect([...(await select(store, "", { facets: [field] })).counts(field)]).toEqual([[value, 1]]);
  expect((await select(store, `-${term(field, value)}`)).count).toBe(0);
});

test("docs/queries.md lists every field", () => {
  const rows = FIELDS.map((field) => {
    const { aliases = [], help } = FIELD_TABLE[field];
    return `| ${[field, ...aliases].map((name) => `\`${name}\``).join(", ")} | ${help} |`;
  });
  const page = readFileSync("docs/queries.md", "utf8");
  expect(/\| Field \| Value \|\n.*?\n(.*?)\n\n/s.exec(page)[1]).toBe(rows.join("\n"));
});
