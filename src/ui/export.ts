// Taking things away from the screen: a command line, or a file of the matches.
import { open } from "node:fs/promises";
import { homedir } from "node:os";
import { EventWriter } from "../output/event-writer.ts";
import { Selection } from "../query/selection.ts";
import type { Query } from "../query/tree.ts";
import { compareEvents, type EventRef } from "../store/order.ts";
import type { Store } from "../store/store.ts";
import { UserError } from "../util/errors.ts";
import { pastableWord } from "../util/shell.ts";
import { lastOf } from "./model/listing.ts";

const REFUSALS: Record<string, string> = {
  EEXIST: "it exists already, and is left as it is",
  ENOENT: "there is no such folder",
  EACCES: "you may not write there",
};

export const commandLine = (words: readonly string[], query: string): string =>
  [...words, ...(query ? ["-s", query] : [])].map(pastableWord).join(" ");

/** `missed` counts the matches that --keep dropped before they could be written. */
export type SaveCounts = { saved: number; missed: number };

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

/** Never writes over a file. */
export async function saveMatches(store: Store, query: Query, path: string): Promise<SaveCounts> {
  // A log may hold secrets, so the copy is private.
  const file = await open(path.replace(/^~(?=\/)/, homedir), "wx", 0o600).catch((error: NodeJS.ErrnoException) => {
    throw new UserError(REFUSALS[error.code ?? ""] ?? error.message);
  });
  // A selection of its own, which the next keystroke does not cancel.
  const selection = new Selection(store, query);
  try {
    await store.until(() => store.loaded);
    await selection.until(() => selection.settled);
    if (selection.error) throw selection.error;
    const format = /\.(?:jsonl?|ndjson)$/.test(path) ? "json" : "text";
    const write = (bytes: Uint8Array): Promise<void> => file.appendFile(bytes);
    return await writeMatches(selection, new EventWriter({ format, pool: store.pool, write }));
  } finally {
    selection.close();
    await file.close();
  }
}
