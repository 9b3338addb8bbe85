import xterm from "@xterm/headless";
import fc from "fast-check";
import { expect, test } from "vitest";
import { Painter } from "../../src/ui/terminal/painter.ts";
import { clip, span, textOf } from "../../src/ui/text/line.ts";
import { AMBER, BOLD, CURSOR, DIM, PLAIN, RED } from "../../src/ui/text/style.ts";

const size = { columns: 40, rows: 4 };
const frame = (...lines) => [{ x: 0, y: 0, lines }];

async function screenAfter(output) {
  const emulator = new xterm.Terminal({ cols: size.columns, rows: size.rows, allowProposedApi: true });
  await new Promise((resolve) => emulator.write(`\x1b[?7l${output}`, resolve));
  return Array.from({ length: size.rows }, (_, y) => {
    const line = emulator.buffer.active.getLine(y);
    const looks = Array.from({ length: size.columns }, (_, x) => {
      const cell = line.getCell(x);
      const isInvisible = cell.getChars().trim() === "" && !cell.isInverse();
      return isInvisible ? "" : [cell.getFgColor(), !cell.isBold(), !cell.isDim(), !cell.isInverse()].join();
    });
    return { text: line.translateToString().trimEnd(), looks };
  });
}

test("after any run of frames, a terminal shows just what the last would by itself", async () => {
  const piece = fc.constantFrom("a", "bc", " ", " ".repeat(12), "日本", "e\u0301", "─", "etcd ");
  const styled = fc.tuple(piece, fc.constantFrom(PLAIN, DIM, RED | BOLD, AMBER, CURSOR));
  const line = fc.array(styled, { maxLength: 12 }).map((spans) =>
    clip(
      spans.map(([text, style]) => span(text, style)),
      size.columns,
    ),
  );
  const frames = fc.array(fc.array(line, { minLength: size.rows, maxLength: size.rows }), {
    minLength: 2,
    maxLength: 4,
  });
  await fc.assert(
    fc.asyncProperty(frames, async (all) => {
      const painter = new Painter(true);
      const shown = await screenAfter(all.map((lines) => painter.paint(frame(...lines), size)).join(""));
      expect(shown.map(({ text }) => text)).toEqual(all.at(-1).map((each) => textOf(each).trimEnd()));
      expect(shown).toEqual(await screenAfter(new Painter(true).paint(frame(...all.at(-1)), size)));
    }),
    { seed: 1, numRuns: 150 },
  );
});

test("sends only the cells that changed, and nothing for the same frame", () => {
  const painter = new Painter(true);
  painter.paint(frame([span("first")], [span("count 41")]), size);
  expect(painter.paint(frame([span("first")], [span("count 42")]), size)).toBe("\x1b[2;8H2");
  expect(painter.paint(frame([span("first")], [span("count 42")]), size)).toBe("");
});

test("without colour, emphasis stays", () => {
  expect(new Painter(false).paint(frame([span("E", RED | BOLD)]), size)).toContain("\x1b[0;1mE");
});
