import stringWidth from "string-width";

// ASCII, Latin-1 and the marks that the screen draws with. Nearly all text is of these, and needs no measuring.
const NARROW = /^[\x20-\x7e\xa0-\xac\xae-\xff\u2010-\u2027\u203a\u2190-\u21ff\u2500-\u25fc]*$/;

const graphemes = new Intl.Segmenter();

/** Whether each UTF-16 unit fills exactly one column, on any terminal. */
export const isNarrow = (text: string): boolean => NARROW.test(text);

/** What each column holds. The second column of a wide character holds "". */
export function cellsOf(text: string): string[] {
  if (isNarrow(text)) return text.split("");
  const cells: string[] = [];
  for (const { segment } of graphemes.segment(text)) {
    const width = isNarrow(segment) ? 1 : stringWidth(segment);
    for (let column = 0; column < width; column++) cells.push(column === 0 ? segment : "");
  }
  return cells;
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
