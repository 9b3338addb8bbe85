// Standard input, FIFOs and `<(…)`.

import { constants, openSync } from "node:fs";
import { Socket } from "node:net";
import type { Readable } from "node:stream";
import { UserError } from "../util/errors.ts";
import { ByteReader } from "./compression/byte-reader.ts";
import { type ArchiveFormat, archiveFormatOf, decompress, peekSignature } from "./compression/decompress.ts";
import { Admission } from "./files/admission.ts";
import { toUtf8 } from "./files/content.ts";
import { note } from "./files/disk.ts";
import { Damaged, TooLarge, Unreadable } from "./files/errors.ts";
import { logsOf } from "./files/files.ts";
import { cannotBeRead, localDisk } from "./files/local.ts";
import { LastLines } from "./files/tail.ts";
import { refusalOf } from "./files/text.ts";
import { type Naming, namingOfPath } from "./names.ts";
import { type Context, type OpenedInput, type SourceDraft, staysSilent } from "./opener.ts";
import type { Arrival } from "./source.ts";

/** A pipe that has been silent for this long has delivered its history. */
const QUIET_MS = 200;
/** With --tail, a pipe that is never silent is taken to have caught up once it has been read for this long. */
const LONGEST_HISTORY_MS = 5000;
/** How long an impatient opening waits for the first bytes, which tell whether a pipe holds an archive. */
const FIRST_BYTES_MS = 500;

type Pipe = {
  /** As a sentence calls it. */
  title: string;
  naming: Naming;
  /** With any compression taken off. */
  bytes: ByteReader;
  /** Settles when the first bytes have come. */
  format: Promise<ArchiveFormat | undefined>;
};

function userError(title: string, error: unknown): UserError {
  if (error instanceof UserError) return error;
  const isExplained = error instanceof Unreadable || error instanceof TooLarge;
  return new UserError(`${title} ${isExplained ? error.message : cannotBeRead(error)}`);
}

async function* checkedText({ title, bytes: plain, format }: Pipe): AsyncGenerator<Arrival> {
  let empty = true;
  try {
    if (await format) throw new Unreadable("is an archive: give it as the only input, without --follow");
    for await (const bytes of toUtf8(plain)) {
      const refusal = empty && refusalOf(bytes);
      if (refusal) throw new Unreadable(refusal);
      empty = false;
      yield { type: "bytes", bytes };
    }
    if (empty) yield note(`${title} is empty`);
  } catch (error) {
    if (!(error instanceof Damaged)) throw userError(title, error);
    // A short text is still held for its signature when the damage shows.
    const held = plain.take(Infinity);
    if (held.length > 0) yield { type: "bytes", bytes: held };
    yield { type: "loss", text: `${title} ${error.message}` };
  }
}

function draftOfText(pipe: Pipe, context: Context): SourceDraft {
  return {
    naming: pipe.naming,
    async *read(): AsyncGenerator<Arrival> {
      const arrivals = checkedText(pipe);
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

/** An archive becomes several sources, so it has to be known before they are named. */
async function openPipe(
  title: string,
  naming: Naming,
  stream: Readable,
  context: Context,
  isPatient: boolean,
): Promise<OpenedInput> {
  context.signal.addEventListener("abort", () => stream.destroy());
  const stored = new ByteReader(stream);
  const bytes = new ByteReader(decompress(stored));
  const pipe = { title, naming, bytes, format: peekSignature(bytes).then(archiveFormatOf) };
  // A failure is reported when the text is read.
  const known = pipe.format.catch(() => undefined);
  const format = (isPatient || !(await staysSilent(known, FIRST_BYTES_MS))) && (await known);
  if (!format) return { drafts: [draftOfText(pipe, context)] };
  try {
    const admission = new Admission(localDisk, context.signal);
    const path = naming[naming.length - 1];
    const files = await admission.admitMembers({ path, format, bytes, nesting: 0, packedSize: () => stored.pulled });
    return { drafts: (await logsOf(title, files, admission, context)).drafts };
  } catch (error) {
    throw userError(title, error);
  }
}

/** A patient opening waits for the first bytes however long they take. */
export const openStdin = (context: Context, isPatient: boolean): Promise<OpenedInput> =>
  openPipe("standard input", ["stdin"], process.stdin, context, isPatient);

export function openFifo(path: string, context: Context, isPatient: boolean): Promise<OpenedInput> {
  try {
    // A blocking open or read would sit in the thread pool, and keep the process from exiting.
    const fd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    const naming = /^\/(dev|proc\/self)\/fd\//.test(path) ? [path] : namingOfPath("", path);
    return openPipe(path, naming, new Socket({ fd, readable: true, writable: false }), context, isPatient);
  } catch (error) {
    throw userError(path, error);
  }
}
