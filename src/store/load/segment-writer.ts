import type { Block } from "../../decode/block.ts";
import { joinBlocks } from "../../decode/join-blocks.ts";
import { BLOCK_BYTES } from "../../decode/limits.ts";
import type { IndexedRange } from "../jobs/decode-job.ts";
import { INDEX_JOB, type Indexed } from "../jobs/index-job.ts";
import { inMemory, readText } from "../text.ts";
import type { Loading, NewSegment } from "./loading.ts";
import { Turns } from "./turns.ts";

/** A newest segment smaller than this is indexed again with what arrives next. */
const OPEN_BYTES = 96 * 1024;

/** Gathers blocks into segments, and has them indexed in parallel but added in order. */
export class SegmentWriter {
  eventCount = 0;
  readonly turns = new Turns();
  readonly #loading: Loading;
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

  /** Takes a segment that a job has indexed. Its lines count from the one after `lineBase`. */
  writeIndexed({ events, programs, indexed }: IndexedRange, lineBase: number): void {
    const { input, spool } = this.#loading;
    this.#sendWaiting(true, []);
    this.eventCount += events.starts.length;
    if (input.instances.wants(events.origins)) input.instances.learn({ ...events, bytes: readText(events.text) });
    const stands = input.instances.programsOf(events.origins).every((program, id) => program === programs[id]);
    const text = "fd" in events.text ? events.text : spool.put(readText(events.text));
    this.#send({ ...events, text, lineBase }, false, stands ? indexed : undefined);
  }

  /** `preview` is shown after what has been written, until the next flush takes it away again. */
  flush(isFinal = false, preview: Block[] = []): void {
    if (this.#waiting.length || preview.length) this.#sendWaiting(isFinal, preview);
  }

  #sendWaiting(isFinal: boolean, preview: Block[]): void {
    const loading = this.#loading;
    const written = [...(this.#open ? [this.#open] : []), ...this.#waiting];
    const block = written.length ? joinBlocks(written) : undefined;
    if (block && this.#waiting.length) loading.input.instances.learn(block);
    loading.pool.expect(this.#waitingBytes);
    this.#waiting = [];
    this.#waitingBytes = 0;
    const staysOpen = !block || (loading.mayGrow && !isFinal && block.bytes.length < OPEN_BYTES);
    this.#open = staysOpen ? block : undefined;
    if (!staysOpen) this.#sendBlock(block, false);
    if (this.#open || preview.length)
      this.#sendBlock(joinBlocks(this.#open ? [this.#open, ...preview] : preview), true);
  }

  #sendBlock({ bytes, ...events }: Block, isOpen: boolean): void {
    this.#send({ ...events, text: isOpen ? inMemory(bytes) : this.#loading.spool.put(bytes), lineBase: 0 }, isOpen);
  }

  #send(segment: NewSegment & Pick<Block, "stamps" | "dateHint">, isOpen: boolean, known?: Indexed): void {
    const { text, starts, lines, lineBase, stamps, origins, dateHint } = segment;
    const loading = this.#loading;
    const replacesLast = this.#replacesLast;
    this.#replacesLast = isOpen;
    const located = { text, starts, origins };
    const options = { ...loading.indexOptions, programs: loading.input.instances.programsOf(origins) };
    const indexing =
      known ?? loading.pool.run(INDEX_JOB, { ...options, located: { ...located, stamps } }, loading.signal);
    this.turns.add(indexing, (indexed) => {
      if (indexed.stated && dateHint !== undefined) indexed.stated.dated ??= { index: 0, wall: dateHint };
      loading.add({ ...located, lines, lineBase }, indexed, replacesLast);
    });
  }
}
