import type { Store } from "../../store/store.ts";
import { clamp } from "../../util/clamp.ts";
import { KEYMAP, labelOf } from "../state/keymap.ts";
import { fitted, gap, type Line, span } from "../text/line.ts";
import { AMBER, BOLD, CYAN } from "../text/style.ts";
import { wrap } from "../text/wrap.ts";
import { notesOf } from "./status.ts";

type KeySection = { title: string; entries: readonly (readonly [label: string, help: string])[] };

const QUERY_EXAMPLES: KeySection["entries"] = [
  ["webhook", "Text anywhere; typos forgiven"],
  ['"no such host"', "Exactly this text"],
  ['re:"lease.*lock"', "A regular expression"],
  ["severity:warning,error", "Any of these values"],
  ["ns:kube-*", "* is a wildcard"],
  ["-component:etcd", "The opposite of any term"],
  ["(a OR b) NOT c", "Either, and not; in capitals"],
  ["took>1s code>=400", "A request's duration, status"],
  ["since:04:19 until:04:20", "A time range"],
  ["during:04:19:39", "In flight at that moment"],
  ["service=shop/cart", "A structured key's value"],
  ["is:trace is:request", "Events of that kind"],
];

const TYPING: KeySection["entries"] = [
  ["Tab", "Complete a field or a value"],
  ["↑ ↓", "Earlier queries"],
  ["Ctrl-a Ctrl-e", "To the start, the end"],
  ["Ctrl-w Ctrl-u Ctrl-k", "Delete a word, back, onwards"],
  ["Enter Esc", "Keep, or undo the edit"],
];

const KEY_SECTIONS: KeySection[] = Object.entries(KEYMAP).map(([title, bindings]) => ({
  title,
  entries: bindings.map(({ keys, help }) => [Object.keys(keys).map(labelOf).join(" "), help] as const),
}));

const QUERY_SECTIONS: KeySection[] = [
  { title: "Queries", entries: QUERY_EXAMPLES },
  { title: "While typing", entries: TYPING },
];

/** The widths of a column of sections, and of the labels in it. Two columns of keys fit in 80. */
type ColumnShape = { width: number; labelWidth: number };
const KEY_COLUMN: ColumnShape = { width: 39, labelWidth: 15 };
const QUERY_COLUMN: ColumnShape = { width: 59, labelWidth: 26 };

/** As many columns as fit, of about equal height. */
function inColumns(sections: readonly KeySection[], { width, labelWidth }: ColumnShape, room: number): Line[] {
  const texts = sections.map(({ title, entries }): Line[] => [
    [span(title, BOLD)],
    ...entries.map(([label, help]) => [...fitted([gap(1), span(label, CYAN)], labelWidth), span(help)]),
    [],
  ]);
  const count = clamp(Math.floor(room / width), 1, sections.length);
  const even = texts.flat().length / count;
  const columns: Line[][] = Array.from({ length: count }, () => []);
  let placed = 0;
  for (const lines of texts) {
    columns[Math.floor((placed + lines.length / 2) / even)].push(...lines);
    placed += lines.length;
  }
  const height = Math.max(...columns.map((lines) => lines.length));
  return Array.from({ length: height }, (_, row) => columns.flatMap((lines) => fitted(lines[row] ?? [], width)));
}

export function helpLines(width: number, store: Store): Line[] {
  const notes = notesOf(store).flatMap((note) => wrap([span(note, AMBER)], width - 4));
  return [
    ...(notes.length > 0 ? [[span("Notes", BOLD)], ...notes, []] : []),
    ...inColumns(KEY_SECTIONS, KEY_COLUMN, width - 1),
    ...inColumns(QUERY_SECTIONS, QUERY_COLUMN, width - 1).slice(0, -1),
  ].map((line) => [gap(1), ...line]);
}
