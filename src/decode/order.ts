// Puts an export's lines in order of time. One that runs newest first has its traces upside down too.
import { DAY, NO_YEAR, NO_ZONE, type Stamp } from "../util/time.ts";
import { KLOG_COLUMNS, KLOG_HEADER } from "./header.ts";
import type { Layer, Wrapper } from "./wrappers/layer.ts";
import { readWrapperTime } from "./wrappers/times.ts";

/** Neighbouring lines are often a little out of order, so it takes several steps one way to settle the direction. */
const CONVINCING_STEPS = 6;
const MAX_UNDECIDED_LINES = 5000;
/** How much is sorted at once, counting `LINE_OVERHEAD` for each line. */
const MAX_HELD_BYTES = { forwards: 32 * 2 ** 20, backwards: 256 * 2 ** 20 };
const LINE_OVERHEAD = 200;
const HALF_YEAR = 183 * DAY;

const HEADER = new RegExp(KLOG_HEADER.source);

type HeldLine = {
  time: number;
  sequence: number | undefined;
  /** The date and clock of its klog header. */
  clock: string | undefined;
  /** Passes on the line, and then any lines without a wrapper that followed it. */
  deliveries: (() => void)[];
};

function sequenceOf({ sequence }: Layer): number | undefined {
  if (typeof sequence !== "string") return sequence;
  return Number.isNaN(Number(sequence)) ? readWrapperTime(sequence)?.time : Number(sequence);
}

function positionOf(layer: Layer): Stamp | undefined {
  if (layer.time !== undefined) return readWrapperTime(layer.time);
  const sequence = sequenceOf(layer);
  return sequence === undefined ? undefined : { time: sequence, zone: NO_ZONE };
}

function klogClock(text: string): string | undefined {
  const at = text.search(HEADER);
  return at < 0 ? undefined : text.slice(at + 1, at + KLOG_COLUMNS.pid);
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

/** Neighbours that have the same time. */
function tiesIn(lines: readonly HeldLine[]): HeldLine[][] {
  const ties: HeldLine[][] = [];
  for (const [index, line] of lines.entries()) {
    if (index > 0 && line.time === lines[index - 1].time) ties[ties.length - 1].push(line);
    else ties.push([line]);
  }
  return ties;
}

/** An export that was sorted by time, rather than reversed, leaves lines of the same time in their first order. */
function turnedRound(lines: readonly HeldLine[]): HeldLine[] {
  const ties = tiesIn(lines);
  const keepsTies = ties.reduce((sum, tie) => sum + directionOfTies(tie), 0) > 0;
  return keepsTies ? ties.reverse().flat() : lines.toReversed();
}

const bySequence = (tie: HeldLine[]): HeldLine[] =>
  tie.every(({ sequence }) => sequence !== undefined)
    ? tie.sort((a, b) => Number(a.sequence) - Number(b.sequence))
    : tie;

const byTime = (lines: HeldLine[]): HeldLine[] => tiesIn(lines.sort((a, b) => a.time - b.time)).flatMap(bySequence);

/** Holds the first lines back until it is clear which way time runs, and all of them if they have to be reordered. */
export class Order {
  /** `listed` is for a search's rows, whose pages and streams may come in any order. */
  direction: "unknown" | "forwards" | "backwards" | "listed" = "unknown";
  private held: HeldLine[] = [];
  private size = 0;
  private steps = { forwards: 0, backwards: 0 };
  private areSearchResults = true;
  /** The first line that had no time. */
  private firstTimeless: number | undefined;
  private wrapper: Wrapper | undefined;
  /** The last line of each source. */
  private readonly previous = new Map<string, Pick<HeldLine, "time" | "clock">>();

  constructor(private readonly note: (text: string) => void) {}

  get isHolding(): boolean {
    return this.held.length > 0;
  }

  /** `isListed` says that the line is a row of a list or a table. */
  add(layer: Layer | undefined, lineNumber: number, length: number, deliver: () => void, isListed = false): void {
    if (this.direction === "forwards" && !isListed) {
      deliver();
      return;
    }
    const stamp = layer && positionOf(layer);
    if (layer) this.expect(layer, isListed && stamp !== undefined);
    const last = this.held.at(-1);
    if (this.direction === "forwards" || (!stamp && !last)) {
      this.firstTimeless ??= lineNumber;
      if (lineNumber - this.firstTimeless >= MAX_UNDECIDED_LINES && this.direction === "unknown")
        this.direction = "forwards";
      deliver();
      return;
    }
    this.size += length + LINE_OVERHEAD;
    if (layer) {
      const time = stamp?.time ?? last?.time ?? 0;
      const line = { time, sequence: sequenceOf(layer), clock: klogClock(layer.text), deliveries: [deliver] };
      this.held.push(line);
      this.areSearchResults &&= layer.isSearchResult === true;
      if (stamp) this.countStep(layer.source, line, stamp);
    } else last?.deliveries.push(deliver);
    if (this.direction === "unknown") this.judge();
    else this.releaseIfFull();
  }

  /** For a live log, which always runs forwards. */
  assumeForwards(): void {
    if (this.direction === "listed" && !this.runsBackwards) this.release();
    if (this.direction === "unknown" && this.isHolding) this.settle("forwards");
  }

  /** Delivers what is held. What follows is judged afresh. */
  reset(): void {
    this.release();
    this.direction = "unknown";
    this.steps = { forwards: 0, backwards: 0 };
    this.previous.clear();
    this.firstTimeless = undefined;
  }

  private expect(layer: Layer, isListed: boolean): void {
    const sorts = isListed && layer.isSearchResult;
    // The times of two wrappers cannot be compared: one may have no year.
    if (sorts ? this.direction !== "listed" : this.direction === "unknown" && layer.wrapper !== this.wrapper)
      this.reset();
    this.wrapper = layer.wrapper;
    if (sorts) this.direction = "listed";
    // Saved events are in the order that the user chose.
    else if (layer.saved && this.direction === "unknown") this.settle("forwards");
  }

  private countStep(source: string, { time, clock }: HeldLine, { zone }: Stamp): void {
    const before = this.previous.get(source);
    this.previous.set(source, { time, clock: clock ?? before?.clock });
    if (!before) return;
    const crossesNewYear = zone === NO_YEAR && Math.abs(time - before.time) > HALF_YEAR;
    const step = (crossesNewYear ? before.time - time : time - before.time) || compare(before.clock, clock);
    if (step !== 0) this.steps[step > 0 ? "forwards" : "backwards"]++;
  }

  /** A log's clock may be set back, so one step backwards proves nothing unless the lines come from a search. */
  private get runsBackwards(): boolean {
    const { held, direction } = this;
    const { forwards, backwards } = this.steps;
    if (direction === "forwards" || direction === "backwards") return direction === "backwards";
    if (!this.areSearchResults) return backwards >= 2 && forwards <= backwards / CONVINCING_STEPS;
    if (held.length === 0) return false;
    return (forwards - backwards || held[held.length - 1].time - held[0].time || directionOfTies(held)) < 0;
  }

  private judge(): void {
    const balance = this.steps.forwards - this.steps.backwards;
    if (Math.abs(balance) >= CONVINCING_STEPS) this.settle(balance < 0 ? "backwards" : "forwards");
    else if (this.held.length >= MAX_UNDECIDED_LINES || this.size > MAX_HELD_BYTES.forwards) {
      this.settle(this.runsBackwards ? "backwards" : "forwards");
    }
  }

  private settle(direction: "forwards" | "backwards"): void {
    this.direction = direction;
    if (direction === "forwards") this.release();
  }

  private releaseIfFull(): void {
    if (this.size <= MAX_HELD_BYTES.forwards) return;
    if (this.runsBackwards) {
      // Parting after a header keeps each event in one piece, so one is waited for a little.
      if (this.size <= MAX_HELD_BYTES.backwards * (this.held.at(-1)?.clock ? 1 : 1.1)) return;
      this.note("This export runs newest first and is too big to turn round at once: its parts are out of order.");
    }
    this.release();
  }

  private release(): void {
    const { runsBackwards, held } = this;
    const lines = runsBackwards ? turnedRound(held) : held;
    const sorts = this.areSearchResults && (runsBackwards || this.direction === "listed");
    this.held = [];
    this.size = 0;
    this.areSearchResults = true;
    for (const { deliveries } of sorts ? byTime(lines) : lines) for (const deliver of deliveries) deliver();
  }
}
