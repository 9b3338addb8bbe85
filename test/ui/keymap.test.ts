import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { KEYMAP, labelOf } from "../../src/ui/state/keymap.ts";

test("docs/keys.md lists every key", () => {
  const rows = Object.entries(KEYMAP).flatMap(([group, bindings]) =>
    bindings.map(({ keys, help }, index) => {
      const labels = Object.keys(keys).map((name) => `\`${labelOf(name)}\``);
      return `| ${index === 0 ? `**${group}** ` : ""}| ${labels.join(" ")} | ${help} |`;
    }),
  );
  const page = readFileSync(new URL("../../docs/keys.md", import.meta.url), "utf8");
  expect(/\| --- \| --- \| --- \|\n(.*?)\n\n/s.exec(page)[1]).toBe(rows.join("\n"));
});

test("no key means two things in one place", () => {
  const uses = Object.values(KEYMAP)
    .flat()
    .flatMap(({ keys, where }) => where.flatMap((scope) => Object.keys(keys).map((name) => `${scope} ${name}`)));
  expect(uses.filter((use, index) => uses.indexOf(use) !== index)).toEqual([]);
});
