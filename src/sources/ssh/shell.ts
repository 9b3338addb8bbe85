// A shell on another machine that reconnects when its connection breaks.

import { EventEmitter } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { UserError } from "../../util/errors.ts";
import { type Context, MOST_RETRIES, retryDelay } from "../opener.ts";
import { Connection, type ShellReply, SILENCE } from "./connection.ts";
import { adviceOn } from "./failure.ts";
import { firstOptions, reconnectionOptions } from "./options.ts";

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
    this.connection = this.connectFirst();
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

  /** Tells why the connection is down, and of its return with `undefined`, until the signal aborts. */
  watch(listener: (trouble: string | undefined) => void, signal: AbortSignal): void {
    if (this.trouble) listener(this.trouble);
    this.events.on("change", listener);
    signal.addEventListener("abort", () => this.events.off("change", listener));
  }

  /** Gives the reason if it fails. */
  private async connect(options: string[], mayPrompt: boolean): Promise<Connection | string> {
    const connection = new Connection(this.host, options, this.context, mayPrompt);
    return (await connection.start(this.prelude)) ? connection : connection.ended;
  }

  private async connectFirst(): Promise<Connection> {
    const { host, context } = this;
    const result = await this.connect(await firstOptions(host, context.signal), true);
    if (typeof result !== "string") return result;
    const advice = adviceOn(result, host, context.sudo === true);
    throw new UserError(`cannot read from ${host}: ${result.replace(/\.$/, "")}; ${advice}`);
  }

  private async reconnect(cause: string): Promise<Connection> {
    const { follow, signal } = this.context;
    let result: Connection | string = cause;
    for (let failures = 0; typeof result === "string"; failures++) {
      signal.throwIfAborted();
      if (!follow && failures === MOST_RETRIES) throw new UserError(`lost the connection to ${this.host}: ${result}`);
      this.report(`${this.host}: ${result}`);
      await sleep(retryDelay(failures), undefined, { signal });
      result = await this.connect(reconnectionOptions(result === SILENCE), false);
    }
    this.report(undefined);
    return result;
  }

  private report(trouble: string | undefined): void {
    if (trouble !== this.trouble) this.events.emit("change", trouble);
    this.trouble = trouble;
  }
}
