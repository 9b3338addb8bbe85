// Events as JSON Lines. Like an index job, this one is plain data, so that any thread can run it.
import { describe, type Setting } from "../parse/describe.ts";
import { eventText } from "../store/text.ts";
import { safeJson } from "../util/printable.ts";

/** Whole events, one after another, each with its length and its setting. */
export type JsonJob = { bytes: Uint8Array; lengths: number[]; settings: Setting[] };

/** Text is encoded in parts this long: V8 asks the system for fresh memory for each much longer string. */
const PART_LENGTH = 32 * 1024;

/** Gives JSON Lines. */
export function runJsonJob({ bytes, lengths, settings }: JsonJob): Uint8Array {
  const events = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const parts: Buffer[] = [];
  let part = "";
  for (let index = 0, at = 0; index < lengths.length; at += lengths[index++]) {
    part += `${JSON.stringify(describe(eventText(events, at, at + lengths[index]), settings[index]))}\n`;
    if (part.length < PART_LENGTH && index + 1 < lengths.length) continue;
    parts.push(Buffer.from(safeJson(part)));
    part = "";
  }
  return Buffer.concat(parts);
}
