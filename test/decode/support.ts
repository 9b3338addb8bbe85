import type { Block } from "../../src/decode/block.ts";
import { Decoder } from "../../src/decode/decoder.ts";

export type Decoded = { text: string; line: number; time?: number; zone?: number; origin?: string };

export function eventsOf(blocks: Block[]): Decoded[] {
  return blocks.flatMap(({ bytes, starts, lines, stamps, origins }) =>
    Array.from(starts, (start, index) => {
      const event: Decoded = { text: bytes.toString("utf8", start, starts[index + 1]), line: lines[index] };
      if (stamps && !Number.isNaN(stamps.times[index])) {
        event.time = stamps.times[index];
        event.zone = stamps.zones[index];
      }
      const origin = origins?.names[origins.ids[index]];
      return origin ? { ...event, origin } : event;
    }),
  );
}

export const textsOf = (blocks: Block[]) => eventsOf(blocks).map(({ text }) => text);

/** Decodes the input in pieces of the given sizes, taken in turn. */
export function decodeBlocks(input: string | Buffer, sizes = [Number.POSITIVE_INFINITY], notes: string[] = []) {
  const bytes = Buffer.from(input);
  const decoder = new Decoder({ note: (text) => notes.push(text) });
  const blocks: Block[] = [];
  for (let at = 0, turn = 0; at < bytes.length; turn++) {
    const end = at + sizes[turn % sizes.length];
    blocks.push(...decoder.write(bytes.subarray(at, end)));
    at = end;
  }
  return [...blocks, ...decoder.end()];
}

export const decode = (input: string | Buffer, sizes?: number[]) => eventsOf(decodeBlocks(input, sizes));

export const texts = (input: string | Buffer, sizes?: number[]) => textsOf(decodeBlocks(input, sizes));
