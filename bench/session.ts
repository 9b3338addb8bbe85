// A program on a terminal, and the stopwatch that runs from a key to the frame that answers it.

import { setTimeout as sleep } from "node:timers/promises";
import { launch, type User } from "../test/support/terminal.ts";
import type { Bench } from "./bench.ts";
import { lastPeak, metered } from "./process.ts";

/** Output that pauses this long has ended a frame. A terminal gets a big frame in several pieces, much closer. */
const FRAME_GAP_MS = 20;
export const PATIENCE_MS = 120_000;

export class Session {
  readonly startedAt = performance.now();
  readonly user: User;
  frames = 0;
  #lastOutputAt = 0;
  readonly #bench: Bench;

  constructor(bench: Bench, command: readonly string[]) {
    this.#bench = bench;
    this.user = launch(`exec ${metered(bench, command)}`, { env: bench.env });
    // lnav asks the terminal what it can do, and waits for the answer.
    this.user.emulator.onData(this.user.types);
    this.user.emulator.onWriteParsed(() => {
      if (performance.now() - this.#lastOutputAt > FRAME_GAP_MS) this.frames++;
      this.#lastOutputAt = performance.now();
    });
  }

  /** The milliseconds from `since` until the screen shows the text. */
  async shows(text: string | RegExp, since: number): Promise<number> {
    await this.user.sees(text, PATIENCE_MS);
    return performance.now() - since;
  }

  /** Waits for the program to be silent this long. */
  async rests(ms = FRAME_GAP_MS): Promise<void> {
    const deadline = performance.now() + PATIENCE_MS;
    while (performance.now() - this.#lastOutputAt < ms) {
      if (performance.now() > deadline) throw new Error("The screen never came to rest.");
      await sleep(FRAME_GAP_MS);
    }
  }

  /** The milliseconds from a key to the text or, with none given, to the end of the next frame. */
  async answers(key: string, text?: string | RegExp): Promise<number> {
    const pressedAt = performance.now();
    const bytes = this.user.bytes();
    this.user.presses(key);
    await this.user.until(() => this.user.bytes() > bytes, `an answer to ${key}`, PATIENCE_MS);
    if (text) return this.shows(text, pressedAt);
    await sleep(FRAME_GAP_MS);
    await this.rests();
    return this.#lastOutputAt - pressedAt;
  }

  /** Gives the program's peak memory. */
  async quit(): Promise<number> {
    this.user.presses("q");
    if ((await Promise.race([this.user.exited, sleep(PATIENCE_MS, "stayed", { ref: false })])) === "stayed") {
      throw new Error(`q did not end the program. The screen shows:\n${this.user.screen()}`);
    }
    return lastPeak(this.#bench);
  }
}

export async function withSession<T>(
  bench: Bench,
  command: readonly string[],
  use: (session: Session) => Promise<T>,
): Promise<T> {
  const session = new Session(bench, command);
  try {
    return await use(session);
  } finally {
    await session.user.close();
  }
}
