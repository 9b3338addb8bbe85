// Writes the files that the benchmark reads, and keeps them for the next run.

import { createHash } from "node:crypto";
import { createWriteStream, existsSync } from "node:fs";
import { mkdir, readdir, readFile, utimes, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { fileURLToPath } from "node:url";
import { createGzip } from "node:zlib";
import type { Mix } from "./logs/entries.ts";
import type { Form } from "./logs/forms.ts";
import { LogGenerator } from "./logs/generate.ts";
import { repeated } from "./logs/recording.ts";
import { emptyTruth, type Truth } from "./logs/truth.ts";

export type InputSpec = {
  /** In all, and before compression. */
  bytes: number;
  mix?: Mix;
  form?: Form;
  gzip?: boolean;
  /** Each server has a log of its own, over the same hours. */
  servers?: number;
  /** Cuts each server's log into this many files. */
  parts?: number;
  /** The path of a real log to repeat, in place of a generated one. */
  recording?: string;
};

/** `path` is the file or, where there are several, their folder. */
export type Input = { path: string; truth: Truth };

const GENERATOR = fileURLToPath(new URL("logs", import.meta.url));
/** lnav takes a klog file's year from its modification time. */
const WRITTEN_AT = new Date("2026-06-30T00:00:00Z");

/** Changes with anything that shapes the input, so that a stale file is never used. */
async function fingerprint(spec: InputSpec): Promise<string> {
  const sources = (await readdir(GENERATOR)).map((name) => join(GENERATOR, name));
  const hash = createHash("sha256").update(JSON.stringify(spec));
  for (const path of spec.recording ? [...sources, spec.recording] : sources) hash.update(await readFile(path));
  return hash.digest("hex").slice(0, 8);
}

async function write(path: string, chunks: Iterable<string>, gzip = false): Promise<void> {
  await (gzip ? pipeline(chunks, createGzip(), createWriteStream(path)) : pipeline(chunks, createWriteStream(path)));
  await utimes(path, WRITTEN_AT, WRITTEN_AT);
}

async function writeLogs(folder: string, spec: InputSpec): Promise<Truth> {
  const { bytes, mix = "mixed", form = "klog", servers = 1, parts = 1, gzip, recording } = spec;
  const truth = emptyTruth();
  await mkdir(folder, { recursive: true });
  if (recording) {
    await write(join(folder, "recording.log"), repeated(await readFile(recording, "utf8"), bytes, truth));
    return truth;
  }
  for (let server = 1; server <= servers; server++) {
    const log = new LogGenerator({ mix, form, seed: server }, truth);
    for (let part = 1; part <= parts; part++) {
      const name = `cp${server}-${String(part).padStart(4, "0")}.log${gzip ? ".gz" : ""}`;
      await write(join(folder, name), log.chunks(bytes / servers / parts), gzip);
    }
  }
  return truth;
}

export async function prepareInput(work: string, spec: InputSpec): Promise<Input> {
  const folder = join(work, "inputs", await fingerprint(spec));
  // Written last, so that it also marks the logs as whole.
  const truthFile = `${folder}.json`;
  if (!existsSync(truthFile)) await writeFile(truthFile, JSON.stringify(await writeLogs(folder, spec)));
  const names = await readdir(folder);
  return {
    path: names.length === 1 ? join(folder, names[0]) : folder,
    truth: JSON.parse(await readFile(truthFile, "utf8")),
  };
}
