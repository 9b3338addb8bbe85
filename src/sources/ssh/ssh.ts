// A shell on another machine, reached through the user's ssh, that outlasts broken connections.
//
// Commands go down its standard input and their output comes back in order, so many can be under way at once. When
// kaplore dies, however it dies, that input closes, which ends the shell and with it ssh.

import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { EventEmitter } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { UserError } from "../../util/errors.ts";
import { complaintOf } from "../child.ts";
import { NOTHING } from "../files/text.ts";
import { type Context, MOST_RETRIES, retryDelay } from "../opener.ts";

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

class Connection {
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

export class RemoteShell {
  private readonly events = new EventEmitter().setMaxListeners(0);
  private connection: Promise<Connection>;
  private trouble?: string;

  /** `prelude` runs first on every connection. */
  constructor(
    private readonly host: string,
    private readonly prelude: string,
    private readonly context: Context,
  ) {
    this.connection = this.connect(true).then((result) => {
      if (typeof result !== "string") return result;
      const advice = /sudo/.test(result)
        ? "--sudo needs sudo to run sh without a password"
        : `check that "ssh ${host}" works, or write a local path as ./${host}:…`;
      throw new UserError(`cannot read from ${host}: ${result.replace(/\.$/, "")}; ${advice}`);
    });
  }

  /** Runs a command that is safe to repeat, as often as it takes to get its whole reply. */
  async run(command: string): Promise<ShellReply> {
    for (;;) {
      const used = this.connection;
      const connection = await used;
      const reply = await connection.run(command);
      if (reply) return reply;
      if (this.connection === used) this.connection = connection.ended.then((reason) => this.reconnect(reason));
    }
  }

  watch(listener: (trouble: string | undefined) => void, signal: AbortSignal): void {
    if (this.trouble) listener(this.trouble);
    this.events.on("change", listener);
    signal.addEventListener("abort", () => this.events.off("change", listener));
  }

  private async connect(mayPrompt: boolean): Promise<Connection | string> {
    const connection = new Connection(this.host, this.context, mayPrompt);
    // Whatever the login scripts print ends up in this first reply, which nobody reads.
    return (await connection.run(this.prelude)) ? connection : connection.ended;
  }

  private async reconnect(cause: string): Promise<Connection> {
    const { follow, signal } = this.context;
    let result: Connection | string = cause;
    for (let failures = 0; typeof result === "string"; failures++) {
      signal.throwIfAborted();
      if (!follow && failures === MOST_RETRIES) throw new UserError(`lost the connection to ${this.host}: ${result}`);
      this.report(`${this.host}: ${result}`);
      await sleep(retryDelay(failures), undefined, { signal });
      result = await this.connect(false);
    }
    this.report(undefined);
    return result;
  }

  private report(trouble: string | undefined): void {
    if (trouble !== this.trouble) this.events.emit("change", trouble);
    this.trouble = trouble;
  }
}
