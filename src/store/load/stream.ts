// Everything but a plain file is decoded on the way in, and its text kept in the spool.
import type { Block } from "../../decode/block.ts";
import { Decoder } from "../../decode/decoder.ts";
import { BLOCK_BYTES } from "../../decode/limits.ts";
import { INDEX_JOB } from "../jobs/index-job.ts";
import { JOBS_AT_ONCE } from "../jobs/pool.ts";
import { leadInFrom, type Text } from "../text.ts";
import type { Position } from "./in-place.ts";
import { joinBlocks } from "./join-blocks.ts";
import type { Loading } from "./loading.ts";

const TICK_MS = 30;
/** Nothing marks the end of a record but the next one, or this much silence. */
const QUIET_MS = 80;
/** A source that is this silent from the start has no history to wait for. */
const NO_HISTORY_MS = 1000;
/** A newest segment smaller than this is indexed again with what arrives next. */
const OPEN_BYTES = 96 * 1024;

/** Gathers blocks into segments, and has them indexed in parallel but added in order. */
class SegmentWriter {
  eventCount = 0;
  readonly #loading: Loading;
  readonly #adding: Promise<void>[] = [];
  #waiting: Block[] = [];
  #waitingBytes = 0;
  #open: Block | undefined;
  #leadIn: Text | undefined;

  constructor(loading: Loading) {
    this.#loading = loading;
  }

  write(blocks: Block[]): void {
    for (const block of blocks) {
      this.eventCount += block.starts.length - Number(Boolean(block.continues));
      if (this.#waitingBytes + block.bytes.length > BLOCK_BYTES && !block.continues) this.flush();
      this.#waiting.push(block);
      this.#waitingBytes += block.bytes.length;
    }
  }

  flush(isFinal = false): void {
    if (!this.#waiting.length) return;
    const loading = this.#loading;
    const replacesLast = Boolean(this.#open);
    const block = joinBlocks(this.#open ? [this.#open, ...this.#waiting] : this.#waiting);
    const { bytes, starts, lines, stamps, origins, dateHint } = block;
    loading.pool.expect(this.#waitingBytes);
    loading.input.instances.learn(block);
    this.#waiting = [];
    this.#waitingBytes = 0;
    this.#open = loading.mayGrow && !isFinal && bytes.length < OPEN_BYTES ? block : undefined;
    const text = this.#open ? { bytes, length: bytes.length } : loading.spool.put(bytes);
    const located = { text, leadIn: this.#leadIn, starts, origins };
    if (!this.#open) this.#leadIn = leadInFrom(text);
    const options = { ...loading.indexOptions, programs: loading.input.instances.programsOf(origins) };
    const indexing = loading.pool.run(INDEX_JOB, { ...options, located: { ...located, stamps } }, loading.signal);
    const added = Promise.all([indexing, this.#adding.at(-1)]).then(([indexed]) => {
      if (indexed.stated && dateHint !== undefined) indexed.stated.dated ??= { index: 0, wall: dateHint };
      loading.add({ ...located, lines, lineBase: 0 }, indexed, replacesLast);
      this.#adding.shift();
    });
    // A failure stays in the list, and is reported by whoever next waits.
    added.catch(() => {});
    this.#adding.push(added);
  }

  /** Waits until no more than this many segments are still being indexed. */
  async backlogDownTo(count: number): Promise<void> {
    await this.#adding.at(-count - 1);
  }
}

export async function loadStream(loading: Loading, from?: Position): Promise<void> {
  const { input, signal } = loading;
  const decoder = new Decoder({ firstLine: from?.line, untimed: !loading.indexOptions.timed, note: loading.note });
  const writer = new SegmentWriter(loading);
  let quietSince: number | undefined = performance.now();
  let hasBytes = false;
  let liveSince: number | undefined;
  let failure: unknown;

  async function tick(): Promise<void> {
    const now = performance.now();
    const quiet = now - (quietSince ?? now);
    if (liveSince !== undefined) writer.write(quiet >= QUIET_MS ? decoder.idle(quiet) : decoder.tick());
    writer.flush();
    if (input.isCaughtUp || liveSince === undefined) return;
    if (!(hasBytes && quiet >= QUIET_MS) && now - liveSince < NO_HISTORY_MS) return;
    await writer.backlogDownTo(0);
    input.isCaughtUp = true;
    loading.changed();
  }
  // Timers run before waiting input is read, so only after that can the source be called quiet.
  const ticker = setInterval(() => setImmediate(() => tick().catch((error) => (failure = error))), TICK_MS);
  signal.addEventListener("abort", () => clearInterval(ticker));

  try {
    for await (const arrival of input.source.read(from?.offset)) {
      if (failure) throw failure;
      if (signal.aborted) return;
      if (arrival.type === "bytes") {
        quietSince = undefined;
        hasBytes = true;
        writer.write(decoder.write(arrival.bytes));
        await writer.backlogDownTo(JOBS_AT_ONCE / 2);
        await loading.room();
        quietSince = performance.now();
      } else if (arrival.type === "file") writer.write(decoder.endFile());
      else if (arrival.type === "name")
        input.files.push({ first: writer.eventCount + decoder.heldCount, name: arrival.name });
      else if (arrival.type === "note") loading.note(arrival.text);
      else if (arrival.type === "loss") loading.loss(arrival.text);
      else {
        if (arrival.state === "live") liveSince ??= performance.now();
        // It has ended only once its last events are in.
        if (arrival.state !== "ended") input.state = arrival.state;
        input.detail = arrival.detail;
        loading.changed();
      }
    }
  } finally {
    clearInterval(ticker);
    if (!signal.aborted) {
      writer.write(decoder.end());
      writer.flush(true);
      await writer.backlogDownTo(0);
    }
  }
}
