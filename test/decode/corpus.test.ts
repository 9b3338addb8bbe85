import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { collapse } from "./forms.ts";
import { texts } from "./support.ts";

const corpus = process.env.KAPLORE_CORPUS ?? "";
const read = (path: string) => readFileSync(join(corpus, path), "utf8");

function counts(path: string) {
  const events = texts(read(path), [65_536]);
  const headers = [..."IWEF"].map(
    (letter) => events.filter((event) => new RegExp(`^${letter}\\d{4} `).test(event)).length,
  );
  return [headers.join("/"), String(events.filter((event) => /^I[^\]]*\] Trace\[/.test(event)).length)];
}

describe.skipIf(!existsSync(corpus))("the corpus", () => {
  test("each public log has the events that its list states", () => {
    const rows = read("public/SOURCES.tsv").trim().split("\n").slice(1);
    expect(rows.length).toBeGreaterThan(0);
    for (const cells of rows.map((row) => row.split("\t"))) {
      expect(counts(`public/${cells[0]}`), cells[0]).toEqual(cells.slice(-2));
    }
  });

  test.each([
    ["feb26-collapsed", "332/48/18/0", "102"],
    ["apr07-collapsed", "222/49/19/0", "6"],
    ["may13-collapsed", "370/49/21/0", "40"],
    ["sep08-collapsed", "356/49/24/0", "11"],
    ["jul08", "220/51/19/0", "4"],
  ])("%s", (name, ...expected) => {
    expect(counts(`v1.28/${name}.log`)).toEqual(expected);
  });

  test("a log has the same events when collapsed", () => {
    const intact = read("v1.28/jul08.log");
    expect(texts(collapse(intact)).map(collapse)).toEqual(texts(intact).map(collapse));
  });
});
