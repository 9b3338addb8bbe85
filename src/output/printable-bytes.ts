// `printable` for a log's own bytes. Nearly all need no change, and go out undecoded.
import { isUtf8 } from "node:buffer";
import { NEWLINE, viewOf } from "../util/latin1.ts";
import { printable } from "../util/printable.ts";

const TAB = 0x09;

/** Whether a character that `printable` changes may begin here: a control, or a mark of direction. */
function mayBeUnsafeAt(bytes: Buffer, at: number): boolean {
  const byte = bytes[at];
  if (byte === 0xc2) return bytes[at + 1] < 0xa0;
  if (byte === 0xe2) return bytes[at + 1] <= 0x81 && bytes[at + 2] >= 0xa6 && bytes[at + 2] <= 0xae;
  return byte === 0x7f || (byte < 0x20 && byte !== NEWLINE && byte !== TAB);
}

/** Whether four bytes all lie between a space and a tilde. Testing them together is five times quicker than a pattern. */
const areVisible = (word: number): boolean => (((word - 0x20202020) | (word + 0x01010101) | word) & 0x80808080) === 0;

function mayBeUnsafe(bytes: Buffer): boolean {
  const [view, { length }] = [viewOf(bytes), bytes];
  for (let at = 0; at < length; at++) {
    while (at + 4 < length && areVisible(view.getInt32(at, true))) at += 4;
    if (mayBeUnsafeAt(bytes, at)) return true;
  }
  return false;
}

export const printableBytes = (bytes: Buffer): Buffer =>
  isUtf8(bytes) && !mayBeUnsafe(bytes) ? bytes : Buffer.from(printable(bytes.toString()));
