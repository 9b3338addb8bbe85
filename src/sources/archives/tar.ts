import { setImmediate } from "node:timers/promises";
import { extract } from "tar-stream";
import { Damaged } from "../files/errors.ts";
import { NOTHING, withoutHole } from "../files/text.ts";
import type { Member } from "./member.ts";

const BLOCK = 512;

const damagedTar = (): Damaged => new Damaged("is a cut or damaged tar archive: showing what comes before the damage");

export async function* tarMembers(bytes: AsyncIterable<Buffer>): AsyncGenerator<Member> {
  const tar = extract();
  let inputFailure: unknown;
  let lastBlock = NOTHING;
  let wake = (): void => {};
  tar.on("drain", () => wake()).on("close", () => wake());

  async function feed(): Promise<void> {
    try {
      for await (const piece of bytes) {
        if (tar.destroyed) return;
        lastBlock = Buffer.concat([lastBlock, piece.subarray(-BLOCK)]).subarray(-BLOCK);
        if (!tar.write(piece)) await new Promise<void>((resolve) => (wake = resolve));
      }
    } catch (error) {
      inputFailure = error;
    }
    // Ending in the middle of a member discards what its reader has not yet taken, so the reader gets a turn first.
    await setImmediate();
    tar.end();
  }

  async function* contentOf(pieces: AsyncIterator<Buffer>): AsyncGenerator<Buffer> {
    try {
      for (let next = await pieces.next(); !next.done; next = await pieces.next()) yield next.value;
    } catch {
      // The member ends at the cut, and asking for the next one reports it.
    }
  }

  const entries = tar[Symbol.asyncIterator]();
  const fed = feed();
  try {
    for await (const entry of { [Symbol.asyncIterator]: (): typeof entries => entries }) {
      const { name, type, mtime } = entry.header;
      const pieces = entry[Symbol.asyncIterator]();
      const isFile = type === "file" || type === "contiguous-file";
      if (isFile) yield { name, modified: Number(mtime), read: () => contentOf(pieces) };
      for await (const _unread of contentOf(pieces));
    }
  } catch {
    throw inputFailure ?? damagedTar();
  }
  await fed;
  if (inputFailure) throw inputFailure;
  // A whole archive ends with zeros. One that was cut between two members is otherwise well formed.
  if (withoutHole(lastBlock).length > 0) throw damagedTar();
}
