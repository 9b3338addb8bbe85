// Taking things away from the screen: a command line, or a file of the matches.
import { open } from "node:fs/promises";
import { homedir } from "node:os";
import { pipeline } from "node:stream/promises";
import { UserError } from "../errors.ts";
import type { Query } from "../query/grammar.ts";
import { Selection } from "../query/selection.ts";
import { shellWord } from "../shell.ts";
import { compareEvents } from "../store/order.ts";
import { readEvent } from "../store/read-event.ts";
import type { Store } from "../store/store.ts";
import { lastOf } from "./model/listing.ts";

const BATCH_CHARACTERS = 64 * 1024;

const REFUSALS: Record<string, string> = {
  EEXIST: "it exists already, and is left as it is",
  ENOENT: "there is no such folder",
  EACCES: "you may not write there",
};

export const commandLine = (words: readonly string[], query: string): string =>
  [...words, ...(query ? ["-s", query] : [])].map(shellWord).join(" ");

/** Ends at what is the last match now, however fast a live log grows. */
function* batches(selection: Selection, asJson: boolean, count: () => void): Generator<string> {
  const last = lastOf(selection);
  let batch = "";
  for (const ref of selection.walk()) {
    if (!last || compareEvents(ref, last) > 0) break;
    const { event, text } = readEvent(ref);
    batch += `${asJson ? JSON.stringify(event) : text}\n`;
    count();
    if (batch.length < BATCH_CHARACTERS) continue;
    yield batch;
    batch = "";
  }
  yield batch;
}

/** Never writes over a file. Resolves to the number of events saved. */
export async function saveMatches(store: Store, query: Query, path: string): Promise<number> {
  // A log may hold secrets, so the copy is private.
  const file = await open(path.replace(/^~(?=\/)/, homedir), "wx", 0o600).catch((error: NodeJS.ErrnoException) => {
    throw new UserError(REFUSALS[error.code ?? ""] ?? error.message);
  });
  // A selection of its own, which the next keystroke does not cancel.
  const selection = new Selection(store, query);
  let saved = 0;
  try {
    await store.until(() => store.loaded);
    await selection.until(() => selection.settled);
    if (selection.error) throw selection.error;
    await pipeline(
      batches(selection, /\.(?:jsonl?|ndjson)$/.test(path), () => saved++),
      file.createWriteStream(),
    );
    return saved;
  } finally {
    selection.close();
    await file.close();
  }
}
