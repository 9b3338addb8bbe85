// Looks for the start of one log in the middle of a large one. Times sort as text, so a few small reads find it.

import { KLOG_PARTS } from "../../decode/header.ts";
import type { Log } from "../files/catalogue.ts";
import { isSeekable, type LogFile } from "../files/content.ts";
import { type Disk, type OpenFile, openFile } from "../files/disk.ts";
import { ignoreUnreadable } from "../files/errors.ts";

/** Neighbouring lines run backwards by a little, so this much is searched on each side of the place. */
const WINDOW_BYTES = 32 * 1024;

/** Fine times as klog, JSON logging, and etcd or a wrapper write them. The first that a log has is used. */
const TIMES = [
  new RegExp(`${KLOG_PARTS.date} ${KLOG_PARTS.clock}`, "g"),
  /\b\d{10}(?:\d{3})?\.\d+/g,
  /\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d\.\d{3,}/g,
];

const readAt = async (file: OpenFile, offset: number, length: number): Promise<string> =>
  (await file.read(Math.max(0, offset), length))?.toString("latin1") ?? "";

async function hasTime(disk: Disk, info: LogFile, pattern: RegExp, time: string): Promise<boolean> {
  const file = openFile(disk, info);
  try {
    let [low, high] = [0, info.size];
    while (high - low > WINDOW_BYTES) {
      const middle = Math.floor((low + high) / 2);
      const text = await readAt(file, middle, WINDOW_BYTES / 4);
      const at = text.search(pattern);
      if (at >= 0 && text.slice(at, at + time.length) < time) low = middle;
      else high = middle;
    }
    return (await readAt(file, low - WINDOW_BYTES, 3 * WINDOW_BYTES)).includes(time);
  } finally {
    file.close();
  }
}

/** Whether one of the first times in `log` is also in `large`. */
export async function beginsInside(log: Log, large: Log): Promise<boolean> {
  const { sample } = log.files[0];
  const pattern = TIMES.find((each) => sample.search(each) >= 0);
  if (!pattern) return false;
  // The first may be a wrapper's, and the second its record's.
  for (const time of sample.match(pattern)?.slice(0, 2) ?? []) {
    for (const file of large.files.filter(isSeekable)) {
      if (await hasTime(large.disk, file, pattern, time).catch(ignoreUnreadable)) return true;
    }
  }
  return false;
}
