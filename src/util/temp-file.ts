// Temporary files that have no name, for text that cannot be read again where it came from.

import { mkdtempSync, openSync, rmSync, statfsSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { messageOf, UserError } from "./errors.ts";

/** On a node the disk may be etcd's, so this much is always left free, or a tenth of a small disk. */
const RESERVE_BYTES = 2 ** 30;

const noRoom = (reason: string): UserError =>
  new UserError(`stopped reading: ${reason}; set TMPDIR to a roomier folder, or read less with --tail or --keep`);

function explaining<Result>(write: () => Result): Result {
  try {
    return write();
  } catch (error) {
    throw noRoom(`cannot write to ${tmpdir()} (${messageOf(error)})`);
  }
}

/** Gives a descriptor. The name is gone before any text is written, so no exit can leave the file behind. */
export const openTempFile = (): number =>
  explaining(() => {
    const folder = mkdtempSync(join(tmpdir(), "kaplore-"));
    const fd = openSync(join(folder, "spool"), "wx+", 0o600);
    rmSync(folder, { recursive: true });
    return fd;
  });

export function appendToTempFile(fd: number, bytes: Buffer): void {
  const { bavail, blocks, bsize } = explaining(() => statfsSync(tmpdir()));
  if (bavail * bsize - bytes.length < Math.min(RESERVE_BYTES, (blocks * bsize) / 10)) {
    throw noRoom(`${tmpdir()} is nearly full`);
  }
  explaining(() => writeFileSync(fd, bytes));
}
