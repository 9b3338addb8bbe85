// A page of results, described once and written as plain text or as Markdown. Text from a log stays text in both.
import { sum } from "../util/collections.ts";
import { printable } from "../util/printable.ts";

export type PageItem =
  | { title: string }
  | { heading: string }
  | { entry: string; label: string }
  | { note: string }
  | { code: string; label: string }
  /** The first row is the header. Columns of figures are set to the right. */
  | { table: string[][] };

const TEXT_WIDTH = 110;
const INDENT = "    ";
const GUTTER = "  ";
const LONGEST_CELL = 140;
const FIGURE = /^[\d,.]+(?: m?s)?$/;

const oneLine = (text: string): string => printable(text).replace(/\s+/g, " ");

const wrapped = (text: string): string =>
  (text.match(new RegExp(`\\S.{0,${TEXT_WIDTH - INDENT.length - 1}}(?= |$)|\\S+`, "g")) ?? [])
    .map((line) => INDENT + line)
    .join("\n");

function shortened(text: string, width: number): string {
  return text.length > width ? `${text.slice(0, width - 1).replace(/[\ud800-\udbff]$/, "")}…` : text;
}

const cellsOf = (rows: string[][]): string[][] =>
  rows.map((row) => row.map((cell) => shortened(oneLine(cell), LONGEST_CELL)));

const isFigures = (rows: string[][], column: number): boolean => rows.slice(1).every((row) => FIGURE.test(row[column]));

/** The widest columns give way until the table fits the page. */
function columnWidths(rows: string[][]): number[] {
  const widths = rows[0].map((_, column) => Math.max(...rows.map((row) => row[column].length)));
  while (sum(widths, (width) => GUTTER.length + width) > TEXT_WIDTH) widths[widths.indexOf(Math.max(...widths))]--;
  return widths;
}

function alignedTable(rows: string[][]): string {
  const widths = columnWidths(rows);
  const padded = (cell: string, column: number): string =>
    GUTTER + shortened(cell, widths[column])[isFigures(rows, column) ? "padStart" : "padEnd"](widths[column]);
  return rows.map((row) => row.map(padded).join("").trimEnd()).join("\n");
}

function asText(item: PageItem): string {
  if ("title" in item) return oneLine(item.title);
  if ("heading" in item) return `\n${item.heading.toUpperCase()}`;
  if ("entry" in item) return `\n  [${item.label}] ${oneLine(item.entry)}`;
  if ("note" in item) return wrapped(oneLine(item.note));
  if ("code" in item) return `${INDENT}${item.label}: ${oneLine(item.code)}`;
  return alignedTable(cellsOf(item.table));
}

/** Also breaks what a ticket would turn into a link or a mention. */
const escaped = (text: string): string => oneLine(text).replace(/[\\`*_[\]<>|#~&!@$]|:(?=\/\/)|(?<=www)\./g, "\\$&");

function codeSpan(text: string): string {
  const longestRun = (text.match(/`+/g) ?? []).reduce((longest, { length }) => Math.max(longest, length), 0);
  const fence = "`".repeat(longestRun + 1);
  return `${fence} ${oneLine(text)} ${fence}`;
}

function asMarkdown(item: PageItem): string {
  if ("title" in item) return `# ${escaped(item.title)}\n`;
  if ("heading" in item) return `\n## ${item.heading}\n`;
  if ("entry" in item) return `\n### ${item.label}: ${escaped(item.entry)}\n`;
  if ("note" in item) return `- ${escaped(item.note)}`;
  if ("code" in item) return `- ${item.label}: ${codeSpan(item.code)}`;
  const [header, ...rows] = cellsOf(item.table).map((row) => `| ${row.map(escaped).join(" | ")} |`);
  return ["", header, `|${" --- |".repeat(item.table[0].length)}`, ...rows, ""].join("\n");
}

export const writePage = (items: PageItem[], format: "text" | "markdown"): string =>
  `${items
    .map(format === "text" ? asText : asMarkdown)
    .join("\n")
    .replace(/\n{3,}/g, "\n\n")
    .trimEnd()}\n`;
