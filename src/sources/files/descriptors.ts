// The limit on open files. Node does not tell it, so it is found by trying.

import { closeSync, openSync } from "node:fs";
import { devNull } from "node:os";

/** Left free for threads, child programs and temporary files. */
const SPARE = 48;
/** Any limit under which Node runs has room for this many. */
const ALWAYS_KEPT = 28;

let highestAllowed = 0;
let isLimitKnown = false;

/** Whether a descriptor may stay open. The system hands out the lowest free number, so it shows how many are in use. */
export function mayKeepOpen(fd: number): boolean {
  if (fd < ALWAYS_KEPT) return true;
  const trials: number[] = [];
  try {
    while (!isLimitKnown && highestAllowed < fd + SPARE) {
      trials.push(openSync(devNull, "r"));
      highestAllowed = Math.max(highestAllowed, trials[trials.length - 1]);
    }
  } catch {
    isLimitKnown = true;
  }
  for (const trial of trials) closeSync(trial);
  return fd + SPARE <= highestAllowed;
}
