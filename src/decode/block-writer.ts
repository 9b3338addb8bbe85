import { NO_ZONE, type Stamp } from "../util/time.ts";
import type { Block } from "./block.ts";
import { BLOCK_BYTES } from "./limits.ts";
import { readWrapperTime } from "./wrappers/times.ts";
import type { WrappedRun } from "./wrappers/wrapped-run.ts";

/** Text is copied in parts this long: V8 asks the system for fresh memory for each much longer string. */
const PART_BYTES = 32 * 1024;

/** Packs finished events into blocks. */
export class BlockWriter {
  /** Goes out with the next block. */
  dateHint: number | undefined;
  private blocks: Block[] = [];
  /** Has all of the block's text but `recent`. Never from Node's shared pool, so that it can move to another thread. */
  private buffer = Buffer.alloc(0);
  private expectedBytes = 0;
  private recent = "";
  private size = 0;
  private starts: number[] = [];
  private lines: number[] = [];
  // These three stop at the last event that had something to put in them.
  private times: number[] = [];
  private zones: number[] = [];
  private originIds: number[] = [];
  private origins = new Map([["", 0]]);
  private continues = false;

  constructor(private readonly isTimed: boolean) {}

  /** About this much text is coming, so room for it is best made at once. */
  expect(bytes: number): void {
    this.expectedBytes = Math.min(bytes, BLOCK_BYTES);
  }

  /** Copies text to where a run would go. It becomes part of the block only by `addRun`. */
  stage(text: string): Buffer {
    if (this.size + text.length > BLOCK_BYTES) this.finishBlock();
    this.encodeRecent();
    this.encode(text, this.size);
    return this.buffer.subarray(this.size, this.size + text.length);
  }

  add(text: string, line: number, time: string | undefined, origin: string): void {
    if (this.size + text.length > BLOCK_BYTES) this.finishBlock();
    this.mark(0, line, time === undefined || !this.isTimed ? undefined : readWrapperTime(time), this.idOf(origin));
    this.size += text.length;
    this.recent += text;
    if (this.recent.length > PART_BYTES) this.encodeRecent();
  }

  /** Takes the run whose text was staged last. */
  addRun({ length, split: { starts, lines }, stampOf }: WrappedRun, firstLine: number, origin: string): void {
    const originId = this.idOf(origin);
    for (let index = 0; index < starts.length; index++) {
      const stamp = this.isTimed ? stampOf?.(lines[index]) : undefined;
      this.mark(starts[index], firstLine + lines[index] - 1, stamp, originId);
    }
    this.size += length;
  }

  /** Says that the next event is the remainder of the last. */
  continueLast(): void {
    this.finishBlock();
    this.continues = true;
  }

  take(): Block[] {
    this.finishBlock();
    return this.blocks.splice(0);
  }

  /** Records an event that starts this far into the text to be appended next. */
  private mark(start: number, line: number, stamp: Stamp | undefined, originId: number): void {
    const index = this.starts.length;
    this.starts.push(this.size + start);
    this.lines.push(line);
    if (stamp) {
      while (this.times.length < index) {
        this.times.push(Number.NaN);
        this.zones.push(NO_ZONE);
      }
      this.times.push(stamp.time);
      this.zones.push(stamp.zone);
    }
    if (originId > 0) {
      while (this.originIds.length < index) this.originIds.push(0);
      this.originIds.push(originId);
    }
  }

  private encode(text: string, at: number): void {
    if (at + text.length > this.buffer.length) {
      const larger = Buffer.allocUnsafeSlow(Math.max(at + text.length, 2 * at, this.expectedBytes));
      this.buffer.copy(larger, 0, 0, at);
      this.buffer = larger;
    }
    this.buffer.write(text, at, "latin1");
  }

  /** A buffer that is mostly empty is kept for the next block. */
  private takeText(): Buffer {
    this.encodeRecent();
    const { buffer, size } = this;
    if (2 * size < buffer.length) return Buffer.allocUnsafeSlow(size).fill(buffer);
    this.buffer = Buffer.alloc(0);
    return buffer.subarray(0, size);
  }

  private encodeRecent(): void {
    if (this.recent) this.encode(this.recent, this.size - this.recent.length);
    this.recent = "";
  }

  private idOf(origin: string): number {
    const id = this.origins.get(origin) ?? this.origins.size;
    if (id === this.origins.size) this.origins.set(origin, id);
    return id;
  }

  private finishBlock(): void {
    const count = this.starts.length;
    if (count === 0) return;
    const bytes = this.takeText();
    const block: Block = { bytes, starts: new Uint32Array(this.starts), lines: new Uint32Array(this.lines) };
    if (this.times.length > 0) {
      block.stamps = { times: new Float64Array(count).fill(Number.NaN), zones: new Int8Array(count).fill(NO_ZONE) };
      block.stamps.times.set(this.times);
      block.stamps.zones.set(this.zones);
    }
    if (this.originIds.length > 0) {
      block.origins = { ids: new Uint32Array(count), names: [...this.origins.keys()] };
      block.origins.ids.set(this.originIds);
    }
    if (this.dateHint !== undefined) block.dateHint = this.dateHint;
    if (this.continues) block.continues = true;
    this.blocks.push(block);
    this.size = 0;
    this.starts = [];
    this.lines = [];
    this.times = [];
    this.zones = [];
    this.originIds = [];
    this.origins = new Map([["", 0]]);
    this.dateHint = undefined;
    this.continues = false;
  }
}
