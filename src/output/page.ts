// A page of results, described once and written as plain text or as Markdown. Text from a log stays text in both,
// and its secrets are masked.
import { printable } from "../util/printable.ts";
import { withoutSecrets } from "../util/secrets.ts";
import { columnsOf } from "./cells.ts";
import { shortened, tableLines } from "./table.ts";

export type PageItem =
  | { title: string }
  | { heading: string }
  | { paragraph: string }
  /** The head of a tree. `aside` is set at the right margin. */
  | { entry: string; label: string; mark: string; aside?: string }
  /** `isLast` says, for it and for each of its ancestors below the head, whether it ends its list. */
  | { branch: string; isLast: boolean[]; aside?: string }
  /** What stands between backticks is a command. */
  | { note: string }
  | { code: string; label: string }
  /** The first row is the header. */
  | { table: string[][] };

const TEXT_WIDTH = 110;
const INDENT = "  ";
const LONGEST_CELL = 140;

const oneLine = (text: string): string => printable(withoutSecrets(text)).replace(/\s+/g, " ");

/** `first` goes before the first line, and `rest`, which is as wide, before the others. */
function wrapped(text: string, first: string, rest = first, aside = ""): string {
  const room = TEXT_WIDTH - columnsOf(first) - (aside ? aside.length + INDENT.length : 0);
  const [line = "", ...more] = oneLine(text).match(new RegExp(`\\S.{0,${room - 1}}(?= |$)|\\S+`, "gu")) ?? [];
  const padding = " ".repeat(Math.max(0, room - columnsOf(line)) + INDENT.length);
  return [first + line + (aside && padding + aside), ...more.map((each) => rest + each)].join("\n");
}

const cellsOf = (rows: string[][]): string[][] =>
  rows.map((row) => row.map((cell) => shortened(oneLine(cell), LONGEST_CELL)));

function asText(item: PageItem): string {
  if ("title" in item) return oneLine(item.title);
  if ("heading" in item) return `\n${item.heading.toUpperCase()}`;
  if ("paragraph" in item) return `\n${wrapped(item.paragraph, "")}`;
  if ("entry" in item) return `\n${wrapped(`[${item.label}] ${item.entry}`, `${item.mark} `, INDENT, item.aside)}`;
  if ("branch" in item) {
    const stems: string[] = item.isLast.map((isLast) => (isLast ? "  " : "│ "));
    const first = INDENT + stems.with(-1, item.isLast.at(-1) ? "└ " : "├ ").join("");
    return wrapped(item.branch, first, INDENT + stems.join(""), item.aside);
  }
  if ("note" in item) return wrapped(item.note, INDENT);
  if ("code" in item) return `${INDENT}${item.label}: ${oneLine(item.code)}`;
  const lines = tableLines(cellsOf(item.table), { width: TEXT_WIDTH - INDENT.length });
  return lines.map((line) => INDENT + line).join("\n");
}

/** Also breaks what a ticket would turn into a link, a mention or a list. */
const escapedLine = (line: string): string => line.replace(/[\\`*_[\]<>|#~&!@$]|:(?=\/\/)|(?<=www)\.|^[-+=]/g, "\\$&");

const escaped = (text: string): string => escapedLine(oneLine(text));

const withCommands = (text: string): string =>
  oneLine(text)
    .split(/((?<= |^)`[^`]+`(?!`))/)
    .map((piece, at) => (at % 2 ? piece : escapedLine(piece)))
    .join("");

function codeSpan(text: string): string {
  const longestRun = (text.match(/`+/g) ?? []).reduce((longest, { length }) => Math.max(longest, length), 0);
  const fence = "`".repeat(longestRun + 1);
  return `${fence} ${oneLine(text)} ${fence}`;
}

function asMarkdown(item: PageItem): string {
  if ("title" in item) return `# ${escaped(item.title)}\n`;
  if ("heading" in item) return `\n## ${item.heading}\n`;
  if ("paragraph" in item) return `\n${withCommands(item.paragraph)}\n`;
  if ("entry" in item) return `\n### ${item.label}: ${escaped(item.entry)}\n`;
  if ("branch" in item) {
    const when = item.aside ? ` (${item.aside})` : "";
    return `${INDENT.repeat(item.isLast.length - 1)}- Led to: ${escaped(item.branch)}${when}`;
  }
  if ("note" in item) return `- ${withCommands(item.note)}`;
  if ("code" in item) return `- ${item.label}: ${codeSpan(item.code)}`;
  const [header, ...rows] = cellsOf(item.table).map((row) => `| ${row.map(escapedLine).join(" | ")} |`);
  return ["", header, `|${" --- |".repeat(item.table[0].length)}`, ...rows, ""].join("\n");
}

export const writePage = (items: PageItem[], format: "text" | "markdown"): string =>
  `${items
    .map(format === "text" ? asText : asMarkdown)
    .join("\n")
    .replace(/\n{3,}/g, "\n\n")
    .trimEnd()}\n`;
