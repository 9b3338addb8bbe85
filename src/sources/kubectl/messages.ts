// What a container's reader tells besides the log's own lines. Its requests repeat, so each thing is told once.

import type { Arrival } from "../source.ts";
import type { Gap } from "./overlap.ts";
import type { StateLine } from "./pod.ts";

export class Messages {
  /** The source's state as last told. */
  private state?: { state: "live" | "reconnecting"; detail?: string };
  private readonly told = new Set<string>();

  /** `title` goes before each message. */
  constructor(private readonly title: string) {}

  get hasToldState(): boolean {
    return this.state !== undefined;
  }

  forgetState(): void {
    this.state = undefined;
  }

  *enter(state: "live" | "reconnecting", reason?: string): Generator<Arrival> {
    const detail = reason && `${this.title}: ${reason}`;
    if (state !== this.state?.state || detail !== this.state.detail) yield { type: "state", state, detail };
    this.state = { state, detail };
  }

  say(type: "note" | "loss", text: string): Generator<Arrival> {
    return this.once(`${type} ${text}`, { type, text: `${this.title}: ${text}` });
  }

  gap(gap: Gap): Generator<Arrival> {
    const [from, to] = [gap.from, gap.to].map((time) => new Date(time).toISOString());
    const why = "Kubernetes no longer serves that part of the log; the node may have them, to read over ssh";
    return this.say("loss", `lines from ${from} to ${to} may be missing, as ${why}`);
  }

  *stateLines(lines: StateLine[]): Generator<Arrival> {
    for (const { key, line } of lines) yield* this.once(key, { type: "bytes", bytes: Buffer.from(line) });
  }

  /** Keeps these from ever being told. */
  skip(lines: StateLine[]): void {
    for (const { key } of lines) this.told.add(key);
  }

  private *once(key: string, arrival: Arrival): Generator<Arrival> {
    if (!this.told.has(key)) yield arrival;
    this.told.add(key);
  }
}
