// Without --follow the decoder is never hurried, so it holds back the last events of a pipe that has paused. The screen
// shows them all the same: a decoder of its own reads the end of the input as if that were all.
import type { Block } from "../../decode/block.ts";
import { Decoder } from "../../decode/decoder.ts";
import { NEWLINE } from "../../util/latin1.ts";

/** If more than this is held back, as when an export is being turned round, nothing is shown of it. */
const MAX_BYTES = 512 * 1024;

/** Bytes as they arrived, and the line in which they begin. */
type Chunk = { bytes: Buffer; line: number };

function countNewlines(bytes: Buffer): number {
  let count = 0;
  for (let at = bytes.indexOf(NEWLINE); at >= 0; at = bytes.indexOf(NEWLINE, at + 1)) count++;
  return count;
}

/** The events of a block that began after a line. */
function afterLine(block: Block, line: number): Block[] {
  const first = block.lines.findIndex((each) => each > line);
  if (first < 0) return [];
  const { bytes, starts, lines, stamps, origins } = block;
  const rest: Block = {
    bytes: bytes.subarray(starts[first]),
    starts: starts.slice(first).map((start) => start - starts[first]),
    lines: lines.slice(first),
    stamps: stamps && { times: stamps.times.slice(first), zones: stamps.zones.slice(first) },
    origins: origins && { ids: origins.ids.slice(first), names: origins.names },
  };
  return [rest];
}

export class Preview {
  #chunks: Chunk[] = [];
  #size = 0;
  #nextLine = 1;
  /** The line of the last event that the real decoder has let go. */
  #decodedLine = 0;
  #isNew = false;

  /** `decoded` is what the real decoder gave for these bytes. */
  add(bytes: Buffer, decoded: Block[]): void {
    this.#chunks.push({ bytes, line: this.#nextLine });
    this.#size += bytes.length;
    this.#nextLine += countNewlines(bytes);
    this.#isNew = true;
    for (const { lines } of decoded) this.#decodedLine = Math.max(this.#decodedLine, lines[lines.length - 1]);
    while (this.#chunks[1]?.line < this.#decodedLine || this.#size > MAX_BYTES) {
      this.#size -= this.#chunks.shift()?.bytes.length ?? 0;
    }
  }

  /** The next bytes begin with this line, and do not follow the last. */
  restart(line: number): void {
    this.#chunks = [];
    this.#size = 0;
    this.#decodedLine = line - 1;
    this.#nextLine = line;
  }

  /** The events that are being held back, if bytes have come since the last call. */
  take(): Block[] {
    const [first] = this.#chunks;
    if (!this.#isNew || !first || first.line > Math.max(1, this.#decodedLine)) return [];
    this.#isNew = false;
    const bytes = Buffer.concat(this.#chunks.map((chunk) => chunk.bytes));
    const decoder = new Decoder({ firstLine: first.line, note: (): void => {} });
    const blocks = [...decoder.write(bytes.subarray(0, bytes.lastIndexOf(NEWLINE) + 1)), ...decoder.end()];
    return blocks.flatMap((block) => afterLine(block, this.#decodedLine));
  }
}
