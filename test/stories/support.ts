import { appendFile, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { launch } from "../support/terminal.ts";

export const INCIDENT = fileURLToPath(new URL("../../samples/incident.log", import.meta.url));

const cleanups = [];

export async function closeAll() {
  for (const cleanup of cleanups.splice(0).reverse()) await cleanup();
}

export function start(what, options) {
  const user = launch(what, options);
  cleanups.push(() => user.close());
  return user;
}

/** Waits until the log has been read and diagnosed. */
export async function open(what, options) {
  const user = start(what, options);
  await user.sees("q quit");
  await user.noLongerSees(/reading|Looking for trouble/);
  return user;
}

const klogLine = (message, index) => {
  const [severity, text] = /^[WE] /.test(message) ? [message[0], message.slice(2)] : ["I", message];
  return `${severity}0226 04:19:00.${String(index).padStart(6, "0")}       1 server.go:10] ${text}\n`;
};

/** A klog file with these messages. One that begins `W ` or `E ` is a warning or an error. */
export async function tempLog(messages, name = "test.log") {
  const folder = await mkdtemp(join(tmpdir(), "kaplore-story-"));
  cleanups.push(() => rm(folder, { recursive: true }));
  const path = join(folder, name);
  let written = 0;
  const textOf = (more) => more.map((message) => klogLine(message, written++)).join("");
  await writeFile(path, textOf(messages));
  return { folder, path, append: (...more) => appendFile(path, textOf(more)) };
}

/** A log with just these lines. */
export async function logOf(lines, name = "test.log") {
  const log = await tempLog([], name);
  await writeFile(log.path, `${lines.join("\n")}\n`);
  return log;
}

export const SMALL = { columns: 80, rows: 24 };
export const SIZES = [SMALL, { columns: 160, rows: 45 }, { columns: 250, rows: 70 }];
