// Events of all sources wait here until they are whole, and leave in the order in which they began.
import type { BlockWriter } from "./block-writer.ts";
import { GIVE_UP_LINES, PATIENCE_LINES } from "./limits.ts";
import { isDoubleSpaced, isUnfinished, singleSpaced } from "./lines.ts";

/** Events that have left are let go of soon, while they are still cheap to collect. */
const COMPACT_AFTER = 64;

export type PendingEvent = {
  text: string;
  line: number;
  time: string | undefined;
  origin: string;
  /** `open` may get more lines, `closed` waits for its turn, and `sent` has left. */
  state: "open" | "closed" | "sent";
  /** The queue's clock when it got its first line, and its last. */
  began: number;
  touched: number;
  hasBlank: boolean;
  /** The first of the lines before any header, which are one event if a header follows soon, else an event each. */
  leadsIn: boolean;
  /** The event that had already left when these lines came to continue it. */
  remainderOf: PendingEvent | undefined;
};

const newEvent = (
  text: string,
  line: number,
  time: string | undefined,
  origin: string,
  clock: number,
): PendingEvent => ({
  text,
  line,
  time,
  origin,
  state: "open",
  began: clock,
  touched: clock,
  hasBlank: false,
  leadsIn: false,
  remainderOf: undefined,
});

/** Stands for an event that left another queue. */
export const sentEvent = (text: string): PendingEvent => ({ ...newEvent(text, 0, undefined, "", 0), state: "sent" });

export class EventQueue {
  /** Counts lines. Waits are measured by it, so that how the input was cut changes nothing. */
  clock = 0;
  private waiting: PendingEvent[] = [];
  private head = 0;
  /** Unfinished events of silent sources, which no longer hold up the others. */
  private aside = new Set<PendingEvent>();
  private lastSent: PendingEvent | undefined;
  private lastPause = 0;
  private wasDoubleSpaced = false;

  constructor(private readonly writer: BlockWriter) {}

  /** How many events have begun, and not yet left. */
  get size(): number {
    return [...this.aside, ...this.waiting.slice(this.head)].filter(({ text, remainderOf }) => text && !remainderOf)
      .length;
  }

  /** Whether letting go of every event now would do what waiting does, if no line comes to continue one. */
  get looksWhole(): boolean {
    const mayChange = ({ state, text, hasBlank }: PendingEvent): boolean =>
      hasBlank || (state === "open" && isUnfinished(text));
    return this.aside.size === 0 && !this.wasDoubleSpaced && !this.waiting.slice(this.head).some(mayChange);
  }

  /** The event that the last line began, if that line came at `since` and nothing else is waiting. */
  onlyBegun(since: number): PendingEvent | undefined {
    const event = this.waiting[this.head];
    const isOnly = this.head === this.waiting.length - 1 && this.aside.size === 0;
    return isOnly && event.state === "open" && event.began === since && this.clock === since + 1 ? event : undefined;
  }

  /** Forgets an event whose line is going out another way. */
  withdraw(event: PendingEvent): void {
    event.text = "";
    this.wasDoubleSpaced = false;
    this.close(event);
  }

  begin(text: string, line: number, time: string | undefined, origin: string): PendingEvent {
    const event = newEvent(text, line, time, origin, this.clock);
    this.waiting.push(event);
    return event;
  }

  extend(event: PendingEvent, text: string): void {
    event.text += text;
    event.touched = this.clock;
    if (this.aside.size > 0 && this.aside.delete(event)) this.waiting.push(event);
  }

  close(event: PendingEvent): void {
    if (event.state !== "open") return;
    event.state = "closed";
    if (this.aside.size > 0 && this.aside.delete(event)) this.send(event);
  }

  /** To be called after each line. */
  advance(): void {
    this.clock++;
    this.release(this.clock - PATIENCE_LINES, this.clock - GIVE_UP_LINES);
  }

  /** Lets go of what looks whole and has had no line since the last pause. */
  releaseSilent(): void {
    this.release(this.lastPause, this.clock - GIVE_UP_LINES, this.lastPause);
    this.lastPause = this.clock;
  }

  releaseWhole(): void {
    this.release(Number.POSITIVE_INFINITY, this.clock - GIVE_UP_LINES);
  }

  releaseAll(): void {
    this.release(Number.POSITIVE_INFINITY, Number.POSITIVE_INFINITY);
  }

  /** Each argument is a reading of the clock, before which an event is too old to be waited for in that way. */
  private release(silent: number, abandoned: number, headerless = abandoned): void {
    const { waiting, aside } = this;
    if (aside.size > 0) {
      for (const event of aside) {
        if (event.touched >= abandoned) break;
        this.close(event);
      }
    }
    for (; this.head < waiting.length; this.head++) {
      const event = waiting[this.head];
      if (event.state === "open") {
        if (event.touched >= silent && !(event.leadsIn && event.began < headerless)) break;
        if (event.touched >= abandoned && isUnfinished(event.text)) {
          aside.add(event);
          continue;
        }
      }
      this.send(event);
    }
    if (this.head > COMPACT_AFTER && this.head * 2 > waiting.length) {
      this.waiting = waiting.slice(this.head);
      this.head = 0;
    }
  }

  private send(event: PendingEvent): void {
    if (event.remainderOf && event.remainderOf === this.lastSent) this.writer.continueLast();
    event.state = "sent";
    // Its line has been moved into another event.
    if (event.text === "") return;
    // A message may have a blank line of its own. Only a file's last event can lack the one that ends a doubled event.
    this.wasDoubleSpaced =
      event.hasBlank && (this.wasDoubleSpaced || event.text.endsWith("\n\n")) && isDoubleSpaced(event.text);
    this.writer.add(this.wasDoubleSpaced ? singleSpaced(event.text) : event.text, event.line, event.time, event.origin);
    event.remainderOf = undefined;
    this.lastSent = event;
  }
}
