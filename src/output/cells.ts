// Text measured in terminal columns, of which a wide character takes two.
import stringWidth from "string-width";

// ASCII, Latin-1 and the marks that the screen draws with. Nearly all text is of these, and needs no measuring.
const NARROW_SET = String.raw`\x20-\x7e\xa0-\xac\xae-\xff\u2010-\u2027\u203a\u2190-\u21ff\u2500-\u25fc\u2713`;
const NOT_NARROW = new RegExp(`[^${NARROW_SET}]`);
// The character before may be the base of an accent. Runs are short, as Node 20's segmenter is quadratic.
const RUN_TO_MEASURE = new RegExp(`([${NARROW_SET}]?[^${NARROW_SET}]{1,200})`, "u");

/** Made on first use, as the first one takes many milliseconds. */
let graphemes: Intl.Segmenter | undefined;

/** Whether each UTF-16 unit fills exactly one column, on any terminal. */
export const isNarrow = (text: string): boolean => !NOT_NARROW.test(text);

function measured(run: string): string[] {
  graphemes ??= new Intl.Segmenter();
  return Array.from(graphemes.segment(run)).flatMap(({ segment }) =>
    Array.from({ length: isNarrow(segment) ? 1 : stringWidth(segment) }, (_, column) => (column === 0 ? segment : "")),
  );
}

/** What each column holds. The second column of a wide character holds "". */
export function cellsOf(text: string): string[] {
  if (isNarrow(text)) return text.split("");
  return text.split(RUN_TO_MEASURE).flatMap((run, index) => (index % 2 === 1 ? measured(run) : run.split("")));
}

export const columnsOf = (text: string): number => (isNarrow(text) ? text.length : cellsOf(text).length);

/** The columns from `start` up to `end`. Half of a wide character becomes a space. */
export function sliceColumns(text: string, start: number, end: number): string {
  if (isNarrow(text)) return text.slice(start, end);
  const all = cellsOf(text);
  const cells = all.slice(start, end);
  if (cells[0] === "") cells[0] = " ";
  if (all[end] === "" && cells.length > 0) cells[cells.length - 1] = " ";
  return cells.join("");
}
