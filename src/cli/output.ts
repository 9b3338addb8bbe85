// Standard output and standard error, for everything but the screen.
import { once } from "node:events";
import type { Correction } from "../query/checks.ts";
import type { Store } from "../store/store.ts";
import { printable } from "../util/printable.ts";

const CLEAR_LINE = "\r\x1b[K";
const PROGRESS_MS = 400;
let showsProgress = false;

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

/** Resolves when the reader is ready for more. */
export async function write(text: string | Uint8Array): Promise<void> {
  if (!text.length) return;
  clearProgress();
  if (!process.stdout.write(text)) await once(process.stdout, "drain");
}

/** Resolves once all that was written has left, as a pipe may take it more slowly than a file. */
export function flushed(): Promise<void> {
  clearProgress();
  return new Promise((resolve) => process.stdout.write("", () => resolve()));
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
