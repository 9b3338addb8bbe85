// Opens a file some time after it was inspected. A rotation may have compressed it, or copied and truncated it.

import { basename, dirname } from "node:path";
import { inspect, type LogFile } from "./content.ts";
import { openRotated } from "./cursor.ts";
import { type Disk, type FileInfo, type OpenFile, openFile } from "./disk.ts";
import { ignoreUnreadable } from "./errors.ts";
import { familyPrefix } from "./rotation.ts";

async function findCopy(disk: Disk, { real, sample }: LogFile): Promise<FileInfo | undefined> {
  for (const other of await disk.list(dirname(real), familyPrefix(basename(real)))) {
    if ((await inspect(disk, other).catch(ignoreUnreadable))?.sample.startsWith(sample)) return other;
  }
  return undefined;
}

/** The file or, if it no longer holds its text, the copy that does. Nothing if the text is gone. */
export async function reopen(disk: Disk, original: LogFile): Promise<{ info: FileInfo; file: OpenFile } | undefined> {
  const { head, real } = original;
  const file = openFile(disk, { ...original, path: real });
  let isSame = false;
  try {
    isSame = head.length === 0 || Boolean((await file.read(0, head.length))?.equals(head));
  } finally {
    if (!isSame) file.close();
  }
  if (isSame) return { info: original, file };
  const info = await findCopy(disk, original);
  return info && { info, file: openRotated(disk, info) };
}
