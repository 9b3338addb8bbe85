import { closeSync } from "node:fs";
import { crc32 } from "node:zlib";
import { type Entry, fromFdPromise, type ZipFile } from "yauzl";
import { messageOf } from "../../util/errors.ts";
import { appendToTempFile, openTempFile } from "../../util/temp-file.ts";
import { Damaged, Unreadable } from "../files/errors.ts";
import type { Member } from "./member.ts";

const [FILE_TYPE, SYMBOLIC_LINK] = [0o170000, 0o120000];

async function* contentOf(zip: ZipFile, entry: Entry): AsyncGenerator<Buffer> {
  if (entry.isEncrypted()) throw new Unreadable("is encrypted: unpack the archive with unzip");
  let checksum = 0;
  try {
    for await (const bytes of await zip.openReadStreamPromise(entry)) {
      checksum = crc32(bytes, checksum);
      yield bytes;
    }
  } catch (error) {
    throw new Damaged(`cannot be unpacked whole: ${messageOf(error)}`);
  }
  if (checksum !== entry.crc32) throw new Damaged("is damaged: its checksum is wrong");
}

async function* membersIn(fd: number): AsyncGenerator<Member> {
  try {
    // Names are decoded here: yauzl would refuse the whole archive for one with `..`, which does no harm unwritten.
    const zip = await fromFdPromise(fd, { lazyEntries: true, autoClose: false, decodeStrings: false });
    for await (const entry of zip.eachEntry()) {
      const name = entry.fileNameRaw.toString().replaceAll("\\", "/");
      if (name.endsWith("/") || ((entry.externalFileAttributes >>> 16) & FILE_TYPE) === SYMBOLIC_LINK) continue;
      yield { name, modified: entry.getLastModDate().getTime(), read: () => contentOf(zip, entry) };
    }
  } catch {
    throw new Damaged("is a cut or damaged zip archive: fetch it again");
  }
}

/** A zip lists its members at its end, so it is first copied to where it can be read in any order. */
export async function* zipMembers(bytes: AsyncIterable<Buffer>): AsyncGenerator<Member> {
  const fd = openTempFile();
  try {
    for await (const piece of bytes) appendToTempFile(fd, piece);
    yield* membersIn(fd);
  } finally {
    closeSync(fd);
  }
}
