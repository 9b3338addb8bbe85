// Unpacking gzip so that nothing readable is lost when the rest is cut or damaged.

import { createGunzip, type Gunzip } from "node:zlib";

const MAX_UNPACKED_BYTES = 64 * 2 ** 30;
/** Logs shrink 10 to 50 times. Only filler comes near gzip's best, which is about 1,030. */
const MAX_RATIO = 500;
const ANY_RATIO_BYTES = 2 ** 30;
const STEP_BYTES = 64 * 1024;

export const isGzip = (head: Buffer): boolean => head[0] === 0x1f && head[1] === 0x8b;

/** Thrown after all that was readable. Its message completes a sentence that starts with the file's name. */
export class BrokenGzip extends Error {}
export class OversizedGzip extends Error {}

/** Gives zlib a piece, or with none the end of the input, and waits until it has been dealt with. */
function feed(zlib: Gunzip, piece?: Buffer): Promise<Error | null | undefined> {
  return new Promise((resolve) => {
    const settle = (error?: Error | null): void => {
      zlib.off("error", settle).off("end", settle);
      resolve(error);
    };
    zlib.on("error", settle).on("end", settle);
    if (piece) zlib.write(piece, settle);
    else zlib.end();
  });
}

type Damage = { at: number; delivered: number };

async function* unpack(packed: AsyncIterable<Buffer>, known?: Damage): AsyncGenerator<Buffer, Damage | undefined> {
  const zlib = createGunzip({ chunkSize: 2 ** 20 });
  const ready: Buffer[] = [];
  let taken = 0;
  let made = 0;
  zlib.on("data", (bytes: Buffer) => {
    const fresh = bytes.subarray(Math.max(0, (known?.delivered ?? 0) - made));
    if (fresh.length > 0) ready.push(fresh);
    made += bytes.length;
  });
  try {
    for await (const bytes of packed) {
      for (let start = 0; start < bytes.length; ) {
        const step = known && taken >= known.at ? 1 : Math.min(STEP_BYTES, (known?.at ?? Infinity) - taken);
        const piece = bytes.subarray(start, start + step);
        const error = await feed(zlib, piece);
        yield* ready.splice(0);
        if (error) return { at: taken, delivered: made };
        // zlib stops by itself at the zeros with which a tape or a block device pads a file.
        if (zlib.bytesWritten < taken + piece.length) return undefined;
        start += piece.length;
        taken += piece.length;
        if (made > MAX_UNPACKED_BYTES || made > Math.max(ANY_RATIO_BYTES, taken * MAX_RATIO)) {
          throw new OversizedGzip(
            `unpacks to more than 64 GiB, or to over ${MAX_RATIO} times its size: if it is a log, pipe it in with gzip -dc`,
          );
        }
      }
    }
    if (await feed(zlib)) throw new BrokenGzip("is a gzip file that was cut short: showing what comes before the cut");
    return undefined;
  } finally {
    zlib.destroy();
  }
}

/** `again` reads the same bytes from their start, where that can be done. */
export async function* gunzip(
  packed: AsyncIterable<Buffer>,
  again: () => AsyncIterable<Buffer> | undefined,
): AsyncGenerator<Buffer> {
  const damage = yield* unpack(packed);
  if (!damage) return;
  // Node drops the output of the step that fails, so that step is taken again a byte at a time.
  const repeated = again();
  if (repeated) yield* unpack(repeated, damage);
  throw new BrokenGzip("is a damaged gzip file: showing what comes before the damage");
}
