import { execFile } from "node:child_process";
import type { Terminal } from "./terminal.ts";

/** Asks the terminal itself to copy (OSC 52), so that it works over ssh. */
export function copy(text: string, terminal: Terminal): void {
  terminal.write(`\x1b]52;c;${Buffer.from(text).toString("base64")}\x07`);
  if (!process.env.TMUX) return;
  // By default tmux passes the request on only when it makes it itself. If that fails, the one above still stands.
  const ignore = (): void => {};
  execFile("tmux", ["load-buffer", "-w", "-"], ignore).stdin?.on("error", ignore).end(text);
}
