// One run of the user's ssh, with a shell at its other end.
//
// Commands go down its standard input and their output comes back in order, so many can be under way at once. When
// kaplore dies, however it dies, that input closes, which ends the shell and with it ssh.

import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { captureStderr, exitOf, PROMPT_MS, showOnStderr } from "../child.ts";
import { NOTHING } from "../files/text.ts";
import type { Context } from "../opener.ts";
import { LOGGED_IN, whyClosed, whyNotStarted } from "./failure.ts";

export type ShellReply = { output: Buffer; status: number };

/** A connection that owes an answer and says nothing for this long is dead. */
const SILENT_SECONDS = 10;
export const SILENCE = `no answer for ${SILENT_SECONDS} s`;

/** The shell's descriptor for a pipe to which nothing is written. Whatever reads from it waits until the shell ends. */
export const LIFELINE = 9;

const remoteCommand = (sudo?: boolean): string =>
  `sh -c 'echo ${LOGGED_IN.trim()} >&2; exec ${sudo ? "sudo -n sh" : "sh"}'`;

export class Connection {
  /** Says why it ended. */
  readonly ended: Promise<string>;
  private readonly child: ChildProcessWithoutNullStreams;
  /** Ends each reply, before one digit of status. It is random, so no log can hold it. */
  private readonly terminator = randomUUID();
  private readonly waiting: ((reply?: ShellReply) => void)[] = [];
  /** The reply so far: what is known to hold no terminator, and what may hold the start of one. */
  private pieces: Buffer[] = [];
  private unsearched = NOTHING;
  private silentSeconds = 0;
  private state: "logging in" | "starting" | "ready" | "ended" = "logging in";

  constructor(host: string, options: string[], { sudo, signal }: Context, mayPrompt: boolean) {
    const settings = options.flatMap((option) => ["-o", option]);
    this.child = spawn("ssh", ["-T", "-x", ...settings, "--", host, remoteCommand(sudo)], {
      // With no terminal, not even a jump host, which BatchMode does not reach, can prompt over the screen.
      detached: !mayPrompt,
      env: mayPrompt ? process.env : { ...process.env, SSH_ASKPASS_REQUIRE: "never" },
      signal,
    });
    const show = (text: string): void => showOnStderr(text.split(LOGGED_IN)[0]);
    // ssh asks for a password on the terminal itself, and a banner that came late would be written over that.
    const prompts = { show, delayMs: process.stderr.isTTY ? 0 : PROMPT_MS };
    const stderr = captureStderr(this.child.stderr, mayPrompt ? prompts : undefined);
    this.child.stdin.on("error", () => {});
    this.child.stdout.on("data", (bytes: Buffer) => {
      this.receive(bytes);
      if (this.state !== "logging in") stderr.stopPrompts();
    });
    this.ended = new Promise((resolve) => {
      const finish = (reason: string): void => {
        this.state = "ended";
        stderr.stopPrompts();
        clearInterval(watchdog);
        this.child.kill();
        for (const stream of this.child.stdio) stream?.destroy();
        resolve(reason);
        for (const settle of this.waiting.splice(0)) settle();
      };
      // Ticks are counted rather than time, so that a spell under Ctrl-Z is not taken for silence.
      const watchdog = setInterval(() => {
        if (this.waiting.length === 0 || (mayPrompt && this.state === "logging in")) this.silentSeconds = 0;
        else if (++this.silentSeconds > SILENT_SECONDS) finish(SILENCE);
      }, 1000).unref();
      void exitOf(this.child).then((status) => {
        if (typeof status === "string") return finish(status);
        if (this.state === "ready") return finish(whyClosed(stderr.text()));
        const stdout = Buffer.concat([...this.pieces, this.unsearched]).toString();
        finish(whyNotStarted({ status, stdout, stderr: stderr.text() }));
      });
    });
  }

  /** Waits for the login, and runs `prelude`. Gives false if the connection ends first. */
  async start(prelude: string): Promise<boolean> {
    // Only a pipeline makes a pipe, so the shell starts another in one. A shell reads ahead, so nothing more may be
    // sent until the reply. That reply also takes up whatever the login scripts print.
    await this.send(`exec 8>&1; { printf ${this.terminator}0 >&8; exec sh ${LIFELINE}>&1 >&8 8>&-; } | :; exit`);
    if (!(await this.run(prelude))) return false;
    this.state = "ready";
    return true;
  }

  /** Gives `undefined` if the connection ends first. The command's status must be below 10. */
  run(command: string): Promise<ShellReply | undefined> {
    return this.send(`{ ${command}\n} </dev/null 2>/dev/null; printf '${this.terminator}%s' "$?"`);
  }

  private send(line: string): Promise<ShellReply | undefined> {
    if (this.state === "ended") return Promise.resolve(undefined);
    this.child.stdin.write(`${line}\n`);
    return new Promise((resolve) => this.waiting.push(resolve));
  }

  private receive(bytes: Buffer): void {
    const { terminator } = this;
    this.silentSeconds = 0;
    let rest = Buffer.concat([this.unsearched, bytes]);
    for (let at = rest.indexOf(terminator); at >= 0; at = rest.indexOf(terminator)) {
      const statusAt = at + terminator.length;
      if (statusAt === rest.length) break;
      if (this.state === "logging in") this.state = "starting";
      const output = Buffer.concat([...this.pieces, rest.subarray(0, at)]);
      this.waiting.shift()?.({ output, status: rest[statusAt] - 0x30 });
      this.pieces = [];
      rest = rest.subarray(statusAt + 1);
    }
    const searched = Math.max(0, rest.length - terminator.length);
    if (searched > 0) this.pieces.push(rest.subarray(0, searched));
    this.unsearched = rest.subarray(searched);
  }
}
