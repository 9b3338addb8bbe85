import type { Block } from "../../decode/block.ts";
import { BLOCK_BYTES } from "../../decode/limits.ts";
import { INDEX_JOB } from "../jobs/index-job.ts";
import { joinBlocks } from "./join-blocks.ts";
import type { Loading } from "./loading.ts";

/** A newest segment smaller than this is indexed again with what arrives next. */
const OPEN_BYTES = 96 * 1024;

/** Gathers blocks into segments, and has them indexed in parallel but added in order. */
export class SegmentWriter {
  eventCount = 0;
  readonly #loading: Loading;
  readonly #adding: Promise<void>[] = [];
  #waiting: Block[] = [];
  #waitingBytes = 0;
  #open: Block | undefined;
  /** Whether the next segment takes the place of the last. */
  #replacesLast = false;

  constructor(loading: Loading) {
    this.#loading = loading;
  }

  write(blocks: Block[]): void {
    const { source } = this.#loading.input;
    for (const decoded of blocks) {
      const block = source.withoutRepeats ? source.withoutRepeats(decoded) : decoded;
      if (!block) continue;
      this.eventCount += block.starts.length - Number(Boolean(block.continues));
      if (this.#waitingBytes + block.bytes.length > BLOCK_BYTES && !block.continues) this.flush();
      this.#waiting.push(block);
      this.#waitingBytes += block.bytes.length;
    }
  }

  /** `preview` is shown after what has been written, until the next flush takes it away again. */
  flush(isFinal = false, preview: Block[] = []): void {
    if (!this.#waiting.length && !preview.length) return;
    const loading = this.#loading;
    const written = [...(this.#open ? [this.#open] : []), ...this.#waiting];
    const block = written.length ? joinBlocks(written) : undefined;
    if (block && this.#waiting.length) loading.input.instances.learn(block);
    loading.pool.expect(this.#waitingBytes);
    this.#waiting = [];
    this.#waitingBytes = 0;
    const staysOpen = !block || (loading.mayGrow && !isFinal && block.bytes.length < OPEN_BYTES);
    this.#open = staysOpen ? block : undefined;
    if (!staysOpen) this.#send(block, false);
    if (this.#open || preview.length) this.#send(joinBlocks(this.#open ? [this.#open, ...preview] : preview), true);
  }

  /** Waits until no more than this many segments are still being indexed. */
  async backlogDownTo(count: number): Promise<void> {
    await this.#adding.at(-count - 1);
  }

  #send({ bytes, starts, lines, stamps, origins, dateHint }: Block, isOpen: boolean): void {
    const loading = this.#loading;
    const replacesLast = this.#replacesLast;
    this.#replacesLast = isOpen;
    const text = isOpen ? { bytes, length: bytes.length } : loading.spool.put(bytes);
    const located = { text, starts, origins };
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
}
