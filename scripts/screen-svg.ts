// Draws what a terminal emulator shows as an SVG picture.
import type { IBufferCell, Terminal } from "@xterm/headless";

export type Theme = { background: string; foreground: string; palette: Record<number, string> };

export const DARK: Theme = {
  background: "#14181f",
  foreground: "#dce2ea",
  palette: { 1: "#f47067", 2: "#6bc46d", 5: "#c696f0", 6: "#4fc1d0", 172: "#d78700" },
};

const [WIDTH, HEIGHT, BASELINE, MARGIN] = [8.4, 18, 13.5, 14];

/** Left, top, width and height, as parts of a cell. */
type Shape = [number, number, number, number];

const across = (from: number, to: number): Shape => [from, 0.5, to - from, 0.055];
const down = (from: number, to: number): Shape => [0.45, from, 0.12, to - from];

// Fonts leave seams between these, so they are drawn as terminals draw them.
const SHAPES: Record<string, Shape[]> = {
  ...Object.fromEntries([..."▁▂▃▄▅▆▇█"].map((bar, index) => [bar, [[0, (7 - index) / 8, 1, (index + 1) / 8]]])),
  "▒": [[0, 0.08, 1, 0.84]],
  "▌": [[0, 0, 0.5, 1]],
  "─": [across(0, 1)],
  "│": [down(0, 1)],
  "├": [down(0, 1), across(0.5, 1)],
  "┬": [across(0, 1), down(0.5, 1)],
  "┴": [across(0, 1), down(0, 0.5)],
  "━": [[0, 0.4, 1, 0.25]],
  "└": [down(0, 0.55), across(0.5, 1)],
};

type Look = { colour: string; bold: boolean; dim: boolean; inverse: boolean };
type Run = { x: number; columns: number; text: string; look: Look };

const lookOf = (cell: IBufferCell, theme: Theme): Look => ({
  colour: cell.isFgDefault() ? theme.foreground : theme.palette[cell.getFgColor()],
  bold: Boolean(cell.isBold()),
  dim: Boolean(cell.isDim()),
  inverse: Boolean(cell.isInverse()),
});

/** Words, and stretches of one repeated character, each in one style. */
function runsOf(terminal: Terminal, y: number, theme: Theme): Run[] {
  const runs: Run[] = [];
  for (let x = 0; x < terminal.cols; x++) {
    const cell = terminal.buffer.active.getLine(y)?.getCell(x);
    if (!cell?.getWidth()) continue;
    const [text, look, last] = [cell.getChars() || " ", lookOf(cell, theme), runs.at(-1)];
    const belongs = last && (/^[!-~]+$/.test(last.text + text) || last.text.endsWith(text));
    if (belongs && JSON.stringify(last.look) === JSON.stringify(look)) {
      last.text += text;
      last.columns += cell.getWidth();
    } else runs.push({ x, columns: cell.getWidth(), text, look });
  }
  return runs;
}

const rounded = (number: number): number => Number(number.toFixed(1));

function drawn({ x, columns, text, look }: Run, y: number, theme: Theme): string {
  const paint = `fill="${look.colour}"${text[0] === "▒" ? ' opacity=".4"' : look.dim ? ' opacity=".58"' : ""}`;
  const rectangle = ([left, top, width, height]: Shape): string =>
    `<rect x="${rounded((x + left) * WIDTH)}" y="${rounded((y + top) * HEIGHT)}" ` +
    `width="${rounded(width * WIDTH)}" height="${rounded(height * HEIGHT)}" ${paint}/>`;
  const shapes = SHAPES[text[0]];
  if (shapes)
    return shapes.map(([left, top, width, height]) => rectangle([left, top, width + columns - 1, height])).join("");
  const behind = look.inverse ? rectangle([0, 0, columns, 1]) : "";
  if (text.trim() === "") return behind;
  const place = `x="${rounded(x * WIDTH)}" y="${y * HEIGHT + BASELINE}" textLength="${rounded(columns * WIDTH)}"`;
  const ink = `${look.inverse ? `fill="${theme.background}"` : paint}${look.bold ? ' font-weight="bold"' : ""}`;
  return `${behind}<text ${place} ${ink}>${text.replaceAll("&", "&amp;").replaceAll("<", "&lt;")}</text>`;
}

export function svgOf(terminal: Terminal, theme: Theme): string {
  const [width, height] = [Math.ceil(terminal.cols * WIDTH) + 2 * MARGIN, terminal.rows * HEIGHT + 2 * MARGIN];
  const rows = Array.from({ length: terminal.rows }, (_, y) =>
    runsOf(terminal, y, theme)
      .map((run) => drawn(run, y, theme))
      .join(""),
  );
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} ${height}" width="${width}" height="${height}">`,
    `<rect width="${width}" height="${height}" rx="8" fill="${theme.background}"/>`,
    `<g transform="translate(${MARGIN} ${MARGIN})" font-size="14" shape-rendering="crispEdges"`,
    ` font-family="Menlo, 'DejaVu Sans Mono', Consolas, monospace">`,
    ...rows,
    "</g></svg>\n",
  ].join("\n");
}
