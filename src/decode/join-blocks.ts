import { entryOf, sum } from "../util/collections.ts";
import type { Block } from "./block.ts";

/** A live source gives a few events at a time, which would make far too many segments. */
export function joinBlocks(blocks: Block[]): Block {
  if (blocks.length === 1) return blocks[0];
  // The late remainder of an event is not an event of its own.
  const skipped = (block: Block): number => Number(Boolean(block.continues) && block !== blocks[0]);
  const count = sum(blocks, (block) => block.starts.length - skipped(block));
  const joined: Block = {
    bytes: Buffer.allocUnsafeSlow(sum(blocks, ({ bytes }) => bytes.length)),
    starts: new Uint32Array(count),
    lines: new Uint32Array(count),
    dateHint: blocks.find(({ dateHint }) => dateHint !== undefined)?.dateHint,
  };
  const names = new Map([["", 0]]);
  let at = 0;
  let offset = 0;
  for (const block of blocks) {
    const { starts, lines, stamps, origins } = block;
    const from = skipped(block);
    for (let index = from; index < starts.length; index++) joined.starts[at + index - from] = starts[index] + offset;
    joined.lines.set(lines.subarray(from), at);
    if (stamps) {
      joined.stamps ??= { times: new Float64Array(count).fill(Number.NaN), zones: new Int8Array(count) };
      joined.stamps.times.set(stamps.times.subarray(from), at);
      joined.stamps.zones.set(stamps.zones.subarray(from), at);
    }
    if (origins) {
      joined.origins ??= { ids: new Uint32Array(count), names: [] };
      const ids = origins.names.map((name) => entryOf(names, name, () => names.size));
      joined.origins.ids.set(
        origins.ids.subarray(from).map((id) => ids[id]),
        at,
      );
    }
    at += starts.length - from;
    offset += block.bytes.copy(joined.bytes, offset);
  }
  if (joined.origins) joined.origins.names = [...names.keys()];
  return joined;
}
