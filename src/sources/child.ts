// What running ssh and kubectl have in common. Their standard error holds both failures and requests to sign in.

import type { ChildProcess } from "node:child_process";
import type { Readable } from "node:stream";
import { stripVTControlCharacters } from "node:util";
import { printable } from "../util/printable.ts";
import { staysSilent } from "./opener.ts";

const KEPT_CHARACTERS = 16_384;
const LAST_OUTPUT_MS = 200;

/** A child that has written to standard error, and then done nothing for this long, may be waiting for the user. */
export const PROMPT_MS = 700;

/** Where a child's prompts go, and how long each is held back in case the child goes on by itself. */
export type Prompts = { show(text: string): void; delayMs: number };

export type CapturedStderr = {
  /** The end of what has been written so far. */
  text(): string;
  /** Called once the child has answered or ended: what is held back was no prompt. */
  stopPrompts(): void;
};

export function captureStderr(stderr: Readable, prompts?: Prompts): CapturedStderr {
  let text = "";
  let held = "";
  let timer: NodeJS.Timeout | undefined;
  let isPrompting = true;
  stderr.setEncoding("utf8").on("data", (more: string) => {
    text = (text + more).slice(-KEPT_CHARACTERS);
    if (!prompts || !isPrompting) return;
    held += more;
    timer ??= setTimeout(() => {
      prompts.show(held);
      [held, timer] = ["", undefined];
    }, prompts.delayMs);
  });
  return {
    text: () => text,
    stopPrompts(): void {
      isPrompting = false;
      clearTimeout(timer);
    },
  };
}

const withoutEscapes = (text: string): string => stripVTControlCharacters(text).replaceAll("\r", "");

/** For use before the screen opens. The text may come from another machine, so it must not drive the terminal. */
export const showOnStderr = (text: string): void => void process.stderr.write(printable(withoutEscapes(text)));

/** The lines that are not blank, trimmed, each once. */
export function distinctLines(text: string): string[] {
  const lines = withoutEscapes(text)
    .split("\n")
    .map((line) => line.trim());
  return [...new Set(lines)].filter(Boolean);
}

/**
 * The exit status, or why the child could not run. Its pipes are waited for only briefly, since a browser that was
 * started for a sign-in inherits them.
 */
export function exitOf(child: ChildProcess): Promise<number | null | string> {
  const closed = new Promise((resolve) => child.on("close", resolve));
  return new Promise((resolve) => {
    child.on("error", (error: NodeJS.ErrnoException) =>
      resolve(error.code === "ENOENT" ? `${child.spawnfile} is not installed` : error.message),
    );
    child.on("exit", (status) => void staysSilent(closed, LAST_OUTPUT_MS).then(() => resolve(status)));
  });
}
