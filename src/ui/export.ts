// Taking things away from the screen: a command line, or a file of the matches or of a table.

import { type FileHandle, open } from "node:fs/promises";
import { homedir } from "node:os";
import { pipeline } from "node:stream/promises";
import { EventWriter } from "../output/event-writer.ts";
import { tableLines } from "../output/table.ts";
import { Selection } from "../query/selection.ts";
import type { Query } from "../query/tree.ts";
import { compareEvents, type EventRef } from "../store/order.ts";
import type { Store } from "../store/store.ts";
import { messageOf, UserError } from "../util/errors.ts";
import { printable, safeJson } from "../util/printable.ts";
import { pastableWord } from "../util/shell.ts";
import { formatCount, plural } from "../util/units.ts";
import { lastOf } from "./model/listing.ts";
import type { Scene } from "./model/scene.ts";
import type { Table } from "./model/table.ts";
import type { StatusMessage } from "./state/state.ts";
import { textOf } from "./text/line.ts";

const REFUSALS: Record<string, string> = {
  EEXIST: "it exists already, and is left as it is",
  ENOENT: "there is no such folder",
  EACCES: "you may not write there",
};

/** `what` tells the user what was copied. */
export type Copy = { text: string; what: string };

/** `opened` is the command that opened the inputs. */
export function commandToCopy({ results: { engine, query }, table }: Scene, opened: readonly string[]): Copy {
  const [program, ...rest] = engine?.narrow(opened) ?? opened;
  const text = [program, ...(table?.command ?? []), ...rest, ...(query ? ["-s", query] : [])]
    .map(pastableWord)
    .join(" ");
  return { text, what: text };
}

export function rowToCopy({ event, tableRow, results, state }: Scene): Copy | undefined {
  // A write's own record may hold a Secret's data.
  if (event && state.view !== "history") return { text: printable(results.read(event).text), what: "the event" };
  return tableRow && { text: tableRow.detail().map(textOf).join("\n"), what: "the row" };
}

/** `missed` counts the matches that --keep dropped before they could be written. */
type SaveCounts = { saved: number; missed: number };

/** Ends at what is the last match now, however fast a live log grows. */
async function writeMatches(selection: Selection, writer: EventWriter): Promise<SaveCounts> {
  const [last, wanted] = [lastOf(selection), selection.count];
  let saved = 0;
  let from: EventRef | undefined;
  do {
    // The store changes while a batch is sent, so each has a walk of its own.
    const walk = selection.walk({ from });
    from = undefined;
    for (const place of walk) {
      if (!last || compareEvents(place, last) > 0) break;
      if (writer.isFull) from = place;
      if (from) break;
      writer.add(place.segment, place.index);
      saved++;
    }
    await writer.send();
  } while (from);
  await writer.end();
  return { saved, missed: Math.max(0, wanted - saved) };
}

const formatOf = (path: string): "text" | "json" => (/\.(?:jsonl?|ndjson)$/.test(path) ? "json" : "text");

/** Never writes over a file. A log may hold secrets, so the copy is private. */
const create = (path: string): Promise<FileHandle> =>
  open(path.replace(/^~(?=\/)/, homedir), "wx", 0o600).catch((error: NodeJS.ErrnoException) => {
    throw new UserError(REFUSALS[error.code ?? ""] ?? error.message);
  });

/** With the columns of the widest screen, and nothing cut. */
function rowsAsText({ columns, length, row }: Table): string[] {
  const isKept = (_: unknown, at: number): boolean => columns[at].below === undefined && columns[at].from !== Infinity;
  const rows = Array.from({ length }, (_, index) => row(index).cells.filter(isKept).map(textOf));
  const titles = columns.filter(isKept).map(({ title }) => title);
  return tableLines([titles, ...rows]).slice(titles.some(Boolean) ? 0 : 1);
}

const rowsAsJson = ({ length, row }: Table): string[] =>
  Array.from({ length }, (_, index) => safeJson(JSON.stringify(row(index).json?.() ?? {})));

async function saveTable({ results, isLive }: Scene, table: Table, path: string): Promise<SaveCounts> {
  if (!results.store.loaded || !(table.analysis.settled || isLive))
    throw new UserError("the table is still being counted");
  const format = formatOf(path);
  // The rows are taken at once, before a live log can change them.
  const lines = Array.from(table.print?.(format) ?? (format === "json" ? rowsAsJson : rowsAsText)(table));
  const file = await create(path);
  await pipeline(
    lines.map((line) => `${line}\n`),
    file.createWriteStream(),
  );
  return { saved: table.length, missed: 0 };
}

export async function saveMatches(store: Store, query: Query, path: string): Promise<SaveCounts> {
  const file = await create(path);
  // A selection of its own, which the next keystroke does not cancel.
  const selection = new Selection(store, query);
  try {
    await store.until(() => store.loaded);
    await selection.until(() => selection.settled);
    if (selection.error) throw selection.error;
    const write = (bytes: Uint8Array): Promise<void> => file.appendFile(bytes);
    return await writeMatches(selection, new EventWriter({ format: formatOf(path), pool: store.pool, write }));
  } finally {
    selection.close();
    await file.close();
  }
}

/** Saves the table if there is one, and otherwise the matches. */
export async function save(scene: Scene, path: string, say: (message: StatusMessage) => void): Promise<void> {
  const { table, results } = scene;
  say({ text: `Saving to ${path}…` });
  try {
    const { saved, missed } = await (table
      ? saveTable(scene, table, path)
      : saveMatches(results.store, results.matches.query, path));
    const loss = missed ? `; ${formatCount(missed)} more were let go first, which a larger --keep prevents` : "";
    say({ text: `Saved ${plural(saved, table ? "row" : "event")} to ${path}${loss}`, failed: missed > 0 });
  } catch (error) {
    say({ text: `Cannot save to ${path}: ${messageOf(error)}`, failed: true });
  }
}
