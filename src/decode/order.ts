// Exports often run newest first, line by line, which turns traces upside down too.
import { KLOG_HEADER } from "./header.ts";
import type { Layer, Wrapper } from "./wrappers/layer.ts";
import { readWrapperTime } from "./wrappers/times.ts";

/** Neighbouring lines are often a little out of order, so it takes several steps one way to settle the direction. */
const CONVINCING_STEPS = 6;
const MAX_UNDECIDED_LINES = 5000;
/** How much can be turned round at once, counting `LINE_OVERHEAD` for each line. */
const MAX_REVERSED_BYTES = 256 * 2 ** 20;
const LINE_OVERHEAD = 200;

const HEADER = new RegExp(KLOG_HEADER.source);
const CLOCK_LENGTH = "0304 10:15:02.123456".length;

type HeldLine = { time: number; clock: string | undefined; deliver(): void };

function klogClock(text: string): string | undefined {
  const at = text.search(HEADER) + 1;
  return at > 0 ? text.slice(at, at + CLOCK_LENGTH) : undefined;
}

const compare = (before: string | undefined, after: string | undefined): number =>
  before === undefined || after === undefined || before === after ? 0 : after > before ? 1 : -1;

/** Positive if lines that share a time stand oldest first, negative if newest first, and 0 if nothing shows. */
function directionOfTies(lines: readonly HeldLine[]): number {
  const first = lines[0].clock;
  const last = lines[lines.length - 1].clock;
  if ((first === undefined) !== (last === undefined)) return first === undefined ? -1 : 1;
  return compare(first, last);
}

/** An export that was sorted by time, rather than reversed, leaves lines of the same time in their first order. */
function oldestFirst(lines: readonly HeldLine[]): HeldLine[] {
  const runs: HeldLine[][] = [];
  for (const [index, line] of lines.entries()) {
    if (index > 0 && line.time === lines[index - 1].time) runs[runs.length - 1].push(line);
    else runs.push([line]);
  }
  const sorted = runs.reduce((sum, run) => sum + directionOfTies(run), 0) > 0;
  return sorted ? runs.reverse().flat() : lines.toReversed();
}

/** Holds the first lines back until it is clear which way time runs, and all of them if that is backwards. */
export class Order {
  direction: "unknown" | "forwards" | "backwards" = "unknown";
  private held: HeldLine[] = [];
  private size = 0;
  private steps = 0;
  private timeless = 0;
  private wrapper: Wrapper | undefined;
  private readonly previous = new Map<string, HeldLine>();

  constructor(private readonly note: (text: string) => void) {}

  get isHolding(): boolean {
    return this.held.length > 0;
  }

  add(layer: Layer | undefined, length: number, deliver: () => void): void {
    const time = layer?.time === undefined ? undefined : readWrapperTime(layer.time)?.time;
    if (layer && this.direction === "unknown" && layer.wrapper !== this.wrapper) {
      // The times of two wrappers cannot be compared: one may have no year.
      this.reset();
      this.wrapper = layer.wrapper;
    }
    if (this.direction === "forwards" || (time === undefined && !this.isHolding)) {
      if (++this.timeless > MAX_UNDECIDED_LINES && this.direction === "unknown") this.settle("forwards");
      deliver();
      return;
    }
    const line = { time: time ?? this.held[this.held.length - 1].time, clock: layer && klogClock(layer.text), deliver };
    this.held.push(line);
    this.size += length + LINE_OVERHEAD;
    if (this.direction === "unknown") this.judge(layer?.source ?? "", line);
    // Parting after a header keeps each event in one piece, so one is waited for a little.
    else if (this.size > MAX_REVERSED_BYTES * (line.clock ? 1 : 1.1)) {
      this.note("This export runs newest first and is too big to turn round at once: its parts are out of order.");
      this.release();
    }
  }

  /** For a live log, which always runs forwards. */
  assumeForwards(): void {
    if (this.direction === "unknown" && this.isHolding) this.settle("forwards");
  }

  /** Delivers what is held. What follows is judged afresh. */
  reset(): void {
    if (this.direction === "unknown" && this.isHolding) this.settleOnBalance();
    this.release();
    this.direction = "unknown";
    this.steps = 0;
    this.timeless = 0;
  }

  private judge(source: string, line: HeldLine): void {
    const before = this.previous.get(source);
    if (before) this.steps += Math.sign(line.time - before.time) || compare(before.clock, line.clock);
    this.previous.set(source, { ...line, clock: line.clock ?? before?.clock });
    const enough = this.held.length >= MAX_UNDECIDED_LINES || this.size > MAX_REVERSED_BYTES;
    if (Math.abs(this.steps) >= CONVINCING_STEPS || enough) this.settleOnBalance();
  }

  private settleOnBalance(): void {
    const { held } = this;
    const balance = this.steps || Math.sign(held[held.length - 1].time - held[0].time) || directionOfTies(held);
    this.settle(balance < 0 ? "backwards" : "forwards");
  }

  private settle(direction: "forwards" | "backwards"): void {
    this.direction = direction;
    this.previous.clear();
    if (direction === "forwards") this.release();
  }

  private release(): void {
    const lines = this.direction === "backwards" ? oldestFirst(this.held) : this.held;
    this.held = [];
    this.size = 0;
    for (const line of lines) line.deliver();
  }
}
