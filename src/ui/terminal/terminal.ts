// Takes the terminal, and gives it back as it was on every way out.
import { openSync } from "node:fs";
import { constants } from "node:os";
import { ReadStream } from "node:tty";
import { UserError } from "../../util/errors.ts";
import { type Key, readKeys } from "./keys.ts";
import { Painter, type Patch, type Size } from "./painter.ts";

// The alternate screen, no cursor, no wrapping, bracketed paste, and the wheel as arrow keys.
// Mouse tracking stays off, so that the mouse still selects text.
const ENTER = "\x1b[?1049h\x1b[?25l\x1b[?7l\x1b[?2004h\x1b[?1007h";
const LEAVE = "\x1b[m\x1b[?2004l\x1b[?7h\x1b[?25h\x1b[?1049l";

const ENDING_SIGNALS = ["SIGHUP", "SIGINT", "SIGQUIT", "SIGTERM"] as const;

/** What a terminal that does not know its size is taken to have. */
const USUAL_SIZE: Size = { columns: 80, rows: 24 };

function openKeyboard(): ReadStream {
  try {
    // Not standard input, which may be the log.
    return new ReadStream(openSync("/dev/tty", "r"));
  } catch {
    if (process.stdin.isTTY) return process.stdin;
    throw new UserError("There is no terminal to read keys from. Use ssh -t, or print the events with -o text.");
  }
}

export class Terminal {
  readonly #keyboard = openKeyboard();
  readonly #painter = new Painter(!process.env.NO_COLOR);
  #taken = false;

  get size(): Size {
    return { columns: process.stdout.columns || USUAL_SIZE.columns, rows: process.stdout.rows || USUAL_SIZE.rows };
  }

  open(onKey: (key: Key) => void, onDamage: () => void): void {
    const repaint = (): void => {
      this.#painter.forget();
      onDamage();
    };
    const hangUp = (): void => process.exit(128 + constants.signals.SIGHUP);
    process.on("exit", () => this.leave());
    // This runs before a crash is reported, which would otherwise vanish with the alternate screen.
    process.on("uncaughtExceptionMonitor", () => this.leave());
    for (const signal of ENDING_SIGNALS) process.on(signal, () => process.exit(128 + constants.signals[signal]));
    process.on("SIGTSTP", () => this.#stop(process.pid));
    process.on("SIGCONT", () => {
      this.#enter();
      // The window may have been resized meanwhile.
      process.kill(process.pid, "SIGWINCH");
      repaint();
    });
    process.stdout.on("resize", repaint);
    this.#keyboard.on("error", hangUp).on("end", hangUp);
    this.#enter();
    readKeys(this.#keyboard, onKey);
  }

  /** Returns the number of bytes that it took. */
  show(patches: readonly Patch[]): number {
    return this.#taken ? this.write(this.#painter.paint(patches, this.size)) : 0;
  }

  write(text: string): number {
    if (text !== "") process.stdout.write(text);
    return Buffer.byteLength(text);
  }

  redraw(): void {
    this.#painter.forget();
  }

  /** Stops the whole job, as Ctrl-Z would: the shell gives no prompt while part of a pipeline runs. */
  suspend(): void {
    this.#stop(0);
  }

  #stop(target: number): void {
    this.leave();
    const listeners = process.listeners("SIGTSTP");
    process.removeAllListeners("SIGTSTP");
    process.kill(target, "SIGTSTP");
    for (const listener of listeners) process.on("SIGTSTP", listener);
    // With no shell to return to, the signal is discarded and no SIGCONT follows.
    this.#enter();
    this.#painter.forget();
  }

  #enter(): void {
    if (this.#taken) return;
    this.#taken = true;
    this.#keyboard.setRawMode(true);
    this.write(ENTER);
  }

  leave(): void {
    if (!this.#taken) return;
    this.#taken = false;
    this.write(LEAVE);
    this.#keyboard.setRawMode(false);
  }
}
