// Runs a program in a real pseudo-terminal, and reads its screen through a real terminal emulator.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { spawn } from "@lydell/node-pty";
import xterm from "@xterm/headless";

export const KAPLORE = fileURLToPath(new URL("../../bin/kaplore.js", import.meta.url));

const PATIENCE_MS = 20_000;

const KEYS = {
  enter: "\r",
  escape: "\x1b",
  tab: "\t",
  "shift+tab": "\x1b[Z",
  space: " ",
  backspace: "\x7f",
  delete: "\x1b[3~",
  up: "\x1b[A",
  down: "\x1b[B",
  right: "\x1b[C",
  left: "\x1b[D",
  home: "\x1b[H",
  end: "\x1b[F",
  pageup: "\x1b[5~",
  pagedown: "\x1b[6~",
};

/** The bytes that a terminal sends for `down`, `ctrl+c` or `G`. */
export const bytesOf = (key: string) =>
  KEYS[key] ?? (key.startsWith("ctrl+") ? String.fromCharCode(key.charCodeAt(5) & 0x1f) : key);

export type LaunchOptions = {
  columns?: number;
  rows?: number;
  env?: Record<string, string | undefined>;
  cwd?: string;
};

/** Starts the built kaplore with these arguments or, given a string, that shell command. */
export function launch(what: string[] | string, { columns = 160, rows = 45, env, cwd }: LaunchOptions = {}) {
  const [file, args] = typeof what === "string" ? ["/bin/sh", ["-c", what]] : [process.execPath, [KAPLORE, ...what]];
  const stateHome = mkdtempSync(join(tmpdir(), "kaplore-state-"));
  const usual = { TMUX: undefined, NO_COLOR: undefined, TERM: "xterm-256color", XDG_STATE_HOME: stateHome };
  const environment = { ...process.env, ...usual, ...env };
  const child = spawn(file, args, {
    cols: columns,
    rows,
    cwd,
    env: Object.fromEntries(Object.entries(environment).filter(([, value]) => value !== undefined)),
  });
  const emulator = new xterm.Terminal({ cols: columns, rows, allowProposedApi: true });
  const watchers = new Set<() => void>();
  let bytes = 0;
  let output = "";
  let clipboard = "";

  emulator.parser.registerOscHandler(52, (data) => {
    clipboard = Buffer.from(data.slice(data.indexOf(";") + 1), "base64").toString();
    return true;
  });
  child.onData((data) => {
    bytes += Buffer.byteLength(data);
    output += data;
    emulator.write(data, () => {
      for (const watcher of watchers) watcher();
    });
  });
  const exited = new Promise<{ exitCode: number; signal?: number }>((resolve) =>
    child.onExit((status) => {
      rmSync(stateHome, { recursive: true, force: true });
      emulator.write("", () => resolve(status));
    }),
  );

  const lines = () => {
    const buffer = emulator.buffer.active;
    return Array.from({ length: emulator.rows }, (_, y) => buffer.getLine(buffer.baseY + y).translateToString(true));
  };
  const screen = () => lines().join("\n");
  const shows = (text: string | RegExp) => (typeof text === "string" ? screen().includes(text) : text.test(screen()));

  /** Resolves as soon as the condition holds. It is tried whenever the program writes. */
  const until = (holds: () => unknown, wanted = String(holds), timeout = PATIENCE_MS) =>
    new Promise<void>((resolve, reject) => {
      const giveUp = () => {
        watchers.delete(check);
        reject(new Error(`Waited in vain for ${wanted}. The screen shows:\n${screen()}`));
      };
      const timer = setTimeout(giveUp, timeout);
      // Once the program has ended, nothing more can happen.
      exited.then(giveUp).finally(() => clearTimeout(timer));
      const check = () => {
        if (!holds()) return;
        clearTimeout(timer);
        watchers.delete(check);
        resolve();
      };
      watchers.add(check);
      check();
    });

  return {
    pid: child.pid,
    emulator,
    exited,
    lines,
    screen,
    until,
    /** How many bytes the program has sent to the terminal, the text of them, and what it last copied. */
    bytes: () => bytes,
    output: () => output,
    clipboard: () => clipboard,
    sees: (text: string | RegExp, timeout?: number) => until(() => shows(text), `"${text}"`, timeout),
    noLongerSees: (text: string | RegExp, timeout?: number) => until(() => !shows(text), `"${text}" to go`, timeout),
    types: (text: string) => child.write(text),
    presses: (...keys: string[]) => child.write(keys.map(bytesOf).join("")),
    resize(newColumns: number, newRows: number) {
      emulator.resize(newColumns, newRows);
      child.resize(newColumns, newRows);
    },
    /** Hangs up, as closing the window does, and waits for the program to end. */
    async close(signal = "SIGHUP") {
      child.kill(signal);
      await exited;
    },
  };
}

export type User = ReturnType<typeof launch>;
