// Events as JSON Lines.

import { describe, type EventContext } from "../parse/describe.ts";
import type { JobType } from "../store/jobs/job.ts";
import { eventText } from "../store/text.ts";
import { safeJson } from "../util/printable.ts";

/** Whole events, one after another, each with its length and its context. */
type EventBatch = { bytes: Uint8Array; lengths: number[]; contexts: EventContext[] };

/** Text is encoded in parts this long: V8 asks the system for fresh memory for each much longer string. */
const PART_LENGTH = 32 * 1024;

function writeJsonLines({ bytes, lengths, contexts }: EventBatch): Uint8Array {
  const events = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const parts: Buffer[] = [];
  let part = "";
  for (let index = 0, at = 0; index < lengths.length; at += lengths[index++]) {
    part += `${JSON.stringify(describe(eventText(events, at, at + lengths[index]), contexts[index]))}\n`;
    if (part.length < PART_LENGTH && index + 1 < lengths.length) continue;
    parts.push(Buffer.from(safeJson(part)));
    part = "";
  }
  return Buffer.concat(parts);
}

export const JSON_JOB: JobType<EventBatch, Uint8Array> = { name: "json", run: writeJsonLines };
