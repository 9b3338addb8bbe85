// Standard input, FIFOs and `<(…)`.

import { constants, openSync } from "node:fs";
import { Socket } from "node:net";
import type { Readable } from "node:stream";
import { UserError } from "../util/errors.ts";
import { toUtf8 } from "./files/content.ts";
import { note } from "./files/disk.ts";
import { BrokenGzip, gunzip, isGzip, OversizedGzip } from "./files/gzip.ts";
import { cannotBeRead } from "./files/local.ts";
import { LastLines } from "./files/tail.ts";
import { refusalOf } from "./files/text.ts";
import { type Naming, namingOfPath } from "./names.ts";
import { type Context, type SourceDraft, staysSilent } from "./opener.ts";
import type { Arrival } from "./source.ts";

/** A pipe that has been silent for this long has delivered its history. */
const QUIET_MS = 200;
/** With --tail, a pipe that is never silent is taken to have caught up once it has been read for this long. */
const LONGEST_HISTORY_MS = 5000;
/** This much gzip is kept, so that all before a damaged place can be recovered. */
const KEPT_GZIP_BYTES = 16 * 2 ** 20;

async function* unpacked(stream: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  const pieces = stream[Symbol.asyncIterator]();
  let head = Buffer.alloc(0);
  while (head.length === 0 || (head.length === 1 && head[0] === 0x1f)) {
    const { done, value } = await pieces.next();
    if (done) break;
    head = Buffer.concat([head, value]);
  }
  let kept: Buffer[] | undefined = isGzip(head) ? [head] : undefined;
  async function* all(): AsyncGenerator<Buffer> {
    yield head;
    let size = 0;
    for await (const piece of { [Symbol.asyncIterator]: (): AsyncIterator<Buffer> => pieces }) {
      size += piece.length;
      if (size > KEPT_GZIP_BYTES) kept = undefined;
      kept?.push(piece);
      yield piece;
    }
  }
  async function* again(): AsyncGenerator<Buffer> {
    yield* kept ?? [];
  }
  yield* isGzip(head) ? gunzip(all(), again) : all();
}

async function* checkedText(name: string, stream: Readable): AsyncGenerator<Arrival> {
  let empty = true;
  try {
    for await (const bytes of toUtf8(unpacked(stream))) {
      const refusal = empty && refusalOf(bytes);
      if (refusal) throw new UserError(`${name} ${refusal}`);
      empty = false;
      yield { type: "bytes", bytes };
    }
    if (empty) yield note(`${name} is empty`);
  } catch (error) {
    if (error instanceof BrokenGzip) yield note(`${name} ${error.message}`);
    else if (error instanceof UserError) throw error;
    else throw new UserError(`${name} ${error instanceof OversizedGzip ? error.message : cannotBeRead(error)}`);
  }
}

function draftOfPipe(name: string, naming: Naming, stream: Readable, context: Context): SourceDraft {
  context.signal.addEventListener("abort", () => stream.destroy());
  return {
    naming,
    async *read(): AsyncGenerator<Arrival> {
      const arrivals = checkedText(name, stream);
      const last = context.tail === undefined ? undefined : new LastLines(context.tail);
      const deadline = Date.now() + LONGEST_HISTORY_MS;
      let next = arrivals.next();
      let ended = false;
      for (let heard = false; last || !context.follow; heard = true) {
        // Without --follow, the tail is that of the whole input, however slowly it comes.
        const mayGoLive = last ? context.follow && heard : true;
        if (mayGoLive && ((await staysSilent(next, QUIET_MS)) || (last && Date.now() > deadline))) break;
        const { done, value } = await next;
        ended = done === true;
        if (done) break;
        if (last && value.type === "bytes") last.add(value.bytes);
        else yield value;
        next = arrivals.next();
      }
      // It is awaited below; this only keeps a failure from counting as unhandled in the meantime.
      next.catch(() => {});
      if (last) yield { type: "bytes", bytes: (await last.take()).bytes };
      if (ended) return;
      yield { type: "state", state: "live" };
      const { done, value } = await next;
      if (done) return;
      yield value;
      yield* arrivals;
    },
  };
}

export const openStdin = (context: Context): SourceDraft =>
  draftOfPipe("standard input", ["stdin"], process.stdin, context);

export function openFifo(path: string, context: Context): SourceDraft {
  try {
    // A blocking open or read would sit in the thread pool, and keep the process from exiting.
    const fd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    const naming = /^\/(dev|proc\/self)\/fd\//.test(path) ? [path] : namingOfPath("", path);
    return draftOfPipe(path, naming, new Socket({ fd, readable: true, writable: false }), context);
  } catch (error) {
    throw new UserError(`${path} ${cannotBeRead(error)}`);
  }
}
