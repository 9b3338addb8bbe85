// Standard output and standard error, for everything but the screen.
import type { Correction } from "../query/fuzzy/corrections.ts";
import { type NearMiss, nearMissText } from "../query/near-misses.ts";
import type { Store } from "../store/store.ts";
import { printable } from "../util/printable.ts";

const CLEAR_LINE = "\r\x1b[K";
const PROGRESS_MS = 400;
const LINES_AT_ONCE = 1000;
let showsProgress = false;
let isReaderGone = false;
let announceReaderGone: () => void;

/** Resolves if a reader such as `head` has had all that it wants. Whatever is written after that is dropped. */
export const readerGone = new Promise<void>((resolve) => {
  announceReaderGone = resolve;
});

/** `failed` is told of any error but a closed pipe. */
export function watchOutput(failed: (error: Error) => void): void {
  process.stderr.on("error", () => {});
  process.stdout.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code !== "EPIPE") return failed(error);
    isReaderGone = true;
    announceReaderGone();
  });
}

function clearProgress(): void {
  if (showsProgress) process.stderr.write(CLEAR_LINE);
  showsProgress = false;
}

/** One line on standard error. */
export function say(message: string): void {
  clearProgress();
  process.stderr.write(`kaplore: ${printable(message).replace(/\s*\n\s*/g, " ")}\n`);
}

export function sayCorrections(corrections: readonly Correction[]): void {
  for (const { typed, found } of corrections) say(`${typed} → ${found.join(", ")}`);
}

export function sayNearMisses(misses: readonly NearMiss[]): void {
  for (const miss of misses) say(`nothing matches: ${nearMissText(miss)}`);
}

/** Resolves when the reader is ready for more. */
export async function write(text: string | Uint8Array): Promise<void> {
  if (!text.length || isReaderGone) return;
  clearProgress();
  if (!process.stdout.write(text)) await flushed();
}

export async function writeLines(lines: Iterable<string>): Promise<void> {
  const batch: string[] = [];
  for (const line of lines) {
    if (isReaderGone) return;
    if (batch.push(line) === LINES_AT_ONCE) await write(`${batch.splice(0).join("\n")}\n`);
  }
  if (batch.length) await write(`${batch.join("\n")}\n`);
}

/** Resolves once all that was written has left, as a pipe may take it more slowly than a file. */
export async function flushed(): Promise<void> {
  clearProgress();
  if (isReaderGone) return;
  // A failure is told to the callback first, and to `watchOutput` a moment later.
  await new Promise((resolve) => process.stdout.write("", (error) => (error ? setImmediate(resolve) : resolve(null))));
}

/** Passes on the store's notes and broken connections, and shows the progress of a long job to a terminal. */
export function narrate(store: Store): void {
  let said = 0;
  const troubles = new Map<string, string>();
  const update = (): void => {
    while (said < store.notes.length) say(store.notes[said++]);
    for (const { name, state, detail } of store.inputs) {
      const trouble = state === "reconnecting" ? "reconnecting" : state === "live" ? (detail ?? "") : "";
      const before = troubles.get(name) ?? "";
      if (trouble === before) continue;
      troubles.set(name, trouble);
      if (state === "reconnecting") say(`${name}: reconnecting${detail ? ` (${detail})` : ""}`);
      else if (trouble) say(trouble);
      else if (before === "reconnecting" && state !== "ended") say(`${name}: connected again`);
    }
  };
  update();
  store.subscribe(update);
  if (!process.stderr.isTTY) return;
  setInterval(() => {
    if (store.loaded) return clearProgress();
    const { progress } = store;
    process.stderr.write(
      `${CLEAR_LINE}kaplore: reading${progress === undefined ? "" : ` ${Math.floor(progress * 100)} %`}`,
    );
    showsProgress = true;
  }, PROGRESS_MS).unref();
}
