// Events of all sources wait here until they are whole, and leave in the order in which they began.
import type { BlockWriter } from "./block-builder.ts";
import { isUnfinished, singleSpaced } from "./lines.ts";

/** After this many lines from other sources, an event that looks whole is taken to be. */
const PATIENCE_LINES = 1000;
/** And after this many, even one that does not, or that is still waiting for its source's first header. */
const GIVE_UP_LINES = 20_000;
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

export class EventQueue {
  /** Counts lines. Waits are measured by it, so that how the input was cut changes nothing. */
  clock = 0;
  private waiting: PendingEvent[] = [];
  private head = 0;
  /** Unfinished events of silent sources, which no longer hold up the others. */
  private aside = new Set<PendingEvent>();
  private lastSent: PendingEvent | undefined;
  private lastPause = 0;

  constructor(private readonly writer: BlockWriter) {}

  /** How many events have begun, and not yet left. */
  get size(): number {
    return [...this.aside, ...this.waiting.slice(this.head)].filter(({ text, remainderOf }) => text && !remainderOf)
      .length;
  }

  /** The event that the last line began, if that line came at `since` and nothing else is waiting. */
  onlyBegun(since: number): PendingEvent | undefined {
    const draft = this.waiting[this.head];
    const isOnly = this.head === this.waiting.length - 1 && this.aside.size === 0;
    return isOnly && draft.began === since && this.clock === since + 1 ? draft : undefined;
  }

  /** Forgets an event whose line is going out another way. */
  withdraw(draft: PendingEvent): void {
    draft.text = "";
    this.close(draft);
  }

  begin(text: string, line: number, time: string | undefined, origin: string): PendingEvent {
    const { clock } = this;
    const draft: PendingEvent = {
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
    };
    this.waiting.push(draft);
    return draft;
  }

  extend(draft: PendingEvent, text: string): void {
    draft.text += text;
    draft.touched = this.clock;
    if (this.aside.size > 0 && this.aside.delete(draft)) this.waiting.push(draft);
  }

  close(draft: PendingEvent): void {
    if (draft.state !== "open") return;
    draft.state = "closed";
    if (this.aside.size > 0 && this.aside.delete(draft)) this.send(draft);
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
  private release(silent: number, hopeless: number, headerless = hopeless): void {
    const { waiting, aside } = this;
    if (aside.size > 0) {
      for (const draft of aside) {
        if (draft.touched >= hopeless) break;
        this.close(draft);
      }
    }
    for (; this.head < waiting.length; this.head++) {
      const draft = waiting[this.head];
      if (draft.state === "open") {
        if (draft.touched >= silent && !(draft.leadsIn && draft.began < headerless)) break;
        if (draft.touched >= hopeless && isUnfinished(draft.text)) {
          aside.add(draft);
          continue;
        }
      }
      this.send(draft);
    }
    if (this.head > COMPACT_AFTER && this.head * 2 > waiting.length) {
      this.waiting = waiting.slice(this.head);
      this.head = 0;
    }
  }

  private send(draft: PendingEvent): void {
    if (draft.remainderOf && draft.remainderOf === this.lastSent) this.writer.continueLast();
    draft.state = "sent";
    // Its line has been moved into another event.
    if (draft.text === "") return;
    this.writer.add(draft.hasBlank ? singleSpaced(draft.text) : draft.text, draft.line, draft.time, draft.origin);
    draft.remainderOf = undefined;
    this.lastSent = draft;
  }
}
