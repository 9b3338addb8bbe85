// The compressions that Node lacks, through the system's programs.

import { spawn } from "node:child_process";
import { Damaged, Unreadable } from "../files/errors.ts";

/** Runs `program -dc` over a stream. */
export async function* decompressWith(program: string, input: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  const child = spawn(program, ["-dc"], { stdio: ["pipe", "pipe", "ignore"] });
  const ended = new Promise<number | null>((resolve) => child.on("close", resolve));
  await new Promise((resolve, reject) => {
    child.on("spawn", resolve).on("error", ({ code }: NodeJS.ErrnoException) => {
      const why = code === "ENOENT" ? "is not installed: install it" : `cannot be started (${code})`;
      reject(new Unreadable(`is compressed with ${program}, which ${why}`));
    });
  });
  // The program's exit status tells why it stopped reading.
  child.stdin.on("error", () => {});
  let inputFailure: unknown;
  async function feed(): Promise<void> {
    try {
      for await (const bytes of input) if (await new Promise((resolve) => child.stdin.write(bytes, resolve))) break;
    } catch (error) {
      inputFailure = error;
    }
    child.stdin.end();
  }
  void feed();
  try {
    // Node discards output that nobody is reading once the program has exited, so this follows the spawn at once.
    yield* child.stdout;
    const status = await ended;
    if (inputFailure) throw inputFailure;
    if (status !== 0) throw new Damaged(`is a cut or damaged ${program} file: showing what comes before the damage`);
  } finally {
    child.kill();
  }
}
