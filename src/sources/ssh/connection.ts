// One run of the user's ssh, with a shell at its other end.
//
// Commands go down its standard input and their output comes back in order, so many can be under way at once. When
// kaplore dies, however it dies, that input closes, which ends the shell and with it ssh.

import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { complaintOf } from "../child.ts";
import { NOTHING } from "../files/text.ts";
import type { Context } from "../opener.ts";

export type ShellReply = { output: Buffer; status: number };

/** A connection that owes an answer and says nothing for this long is dead. */
const SILENT_SECONDS = 10;
const SSH_OPTIONS = [
  "ClearAllForwardings=yes",
  "RemoteCommand=none",
  "ConnectTimeout=10",
  "ServerAliveInterval=5",
  "ServerAliveCountMax=3",
].flatMap((option) => ["-o", option]);

export class Connection {
  /** Says why it ended. */
  readonly ended: Promise<string>;
  private readonly child: ChildProcessWithoutNullStreams;
  /** Ends each reply, before one digit of status. It is random, so no log can hold it. */
  private readonly end = randomUUID();
  private readonly waiting: ((reply?: ShellReply) => void)[] = [];
  private pieces: Buffer[] = [];
  private unsearched = NOTHING;
  private silentSeconds = 0;
  private over = false;

  constructor(host: string, { sudo, signal }: Context, mayPrompt: boolean) {
    const batch = mayPrompt ? [] : ["-o", "BatchMode=yes"];
    this.child = spawn("ssh", ["-T", "-x", ...SSH_OPTIONS, ...batch, "--", host, sudo ? "sudo -n sh" : "sh"], {
      // With no terminal, not even a jump host, which BatchMode does not reach, can prompt over the screen.
      detached: !mayPrompt,
      env: mayPrompt ? process.env : { ...process.env, SSH_ASKPASS_REQUIRE: "never" },
      signal,
    });
    const complaint = complaintOf(this.child);
    let answered = false;
    this.child.stdin.on("error", () => {});
    this.child.stdout.on("data", (bytes: Buffer) => {
      answered = true;
      this.receive(bytes);
    });
    this.ended = new Promise((resolve) => {
      const finish = (reason: string): void => {
        this.over = true;
        clearInterval(watch);
        this.child.kill();
        for (const stream of this.child.stdio) stream?.destroy();
        resolve(reason);
        for (const settle of this.waiting.splice(0)) settle();
      };
      // Ticks are counted rather than time, so that a spell under Ctrl-Z is not taken for silence.
      const watch = setInterval(() => {
        if (this.waiting.length === 0 || (mayPrompt && !answered)) this.silentSeconds = 0;
        else if (++this.silentSeconds > SILENT_SECONDS) finish(`no answer for ${SILENT_SECONDS} s`);
      }, 1000).unref();
      this.child.on("error", (error: NodeJS.ErrnoException) =>
        finish(error.code === "ENOENT" ? "ssh is not installed" : error.message),
      );
      this.child.on("close", () => finish(complaint() || "the connection was closed"));
    });
  }

  /** Gives `undefined` if the connection ends first. The command's status must be below 10. */
  run(command: string): Promise<ShellReply | undefined> {
    if (this.over) return Promise.resolve(undefined);
    this.child.stdin.write(`{ ${command}\n} </dev/null 2>/dev/null; printf '${this.end}%s' "$?"\n`);
    return new Promise((resolve) => this.waiting.push(resolve));
  }

  private receive(bytes: Buffer): void {
    this.silentSeconds = 0;
    let rest = Buffer.concat([this.unsearched, bytes]);
    for (let at = rest.indexOf(this.end); at >= 0 && at + this.end.length < rest.length; at = rest.indexOf(this.end)) {
      const output = Buffer.concat([...this.pieces, rest.subarray(0, at)]);
      this.waiting.shift()?.({ output, status: rest[at + this.end.length] - 0x30 });
      this.pieces = [];
      rest = rest.subarray(at + this.end.length + 1);
    }
    const searched = Math.max(0, rest.length - this.end.length);
    if (searched > 0) this.pieces.push(rest.subarray(0, searched));
    this.unsearched = rest.subarray(searched);
  }
}
