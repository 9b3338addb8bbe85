// Taking things away from the screen: a command line, or a file of the matches.
import { open } from "node:fs/promises";
import { homedir } from "node:os";
import { UserError } from "../errors.ts";
import type { Query } from "../query/grammar.ts";
import { Selection } from "../query/selection.ts";
import { shellWord } from "../shell.ts";
import { EventWriter } from "../store/event-writer.ts";
import { compareEvents } from "../store/order.ts";
import type { Store } from "../store/store.ts";
import { lastOf } from "./model/listing.ts";

const REFUSALS: Record<string, string> = {
  EEXIST: "it exists already, and is left as it is",
  ENOENT: "there is no such folder",
  EACCES: "you may not write there",
};

export const commandLine = (words: readonly string[], query: string): string =>
  [...words, ...(query ? ["-s", query] : [])].map(shellWord).join(" ");

/** Ends at what is the last match now, however fast a live log grows. Gives the number written. */
async function writeMatches(selection: Selection, writer: EventWriter): Promise<number> {
  const last = lastOf(selection);
  let count = 0;
  for (const place of selection.walk()) {
    if (!last || compareEvents(place, last) > 0) break;
    writer.add(place.segment, place.index);
    count++;
    if (writer.isFull) await writer.send();
  }
  await writer.end();
  return count;
}

/** Never writes over a file. Resolves to the number of events saved. */
export async function saveMatches(store: Store, query: Query, path: string): Promise<number> {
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
