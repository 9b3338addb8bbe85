// Decides which of the files that were found are logs, and opens the archives among them.

import { groupBy } from "../../util/collections.ts";
import { UserError } from "../../util/errors.ts";
import type { Archive, Extractor } from "../archives/extractor.ts";
import { type ArchiveFormat, decompress } from "../compression/decompress.ts";
import { inspect, type LogFile } from "./content.ts";
import { type Disk, type FoundFile, openFile, storedBytes } from "./disk.ts";
import { NotText, TooLarge, Unreadable } from "./errors.ts";
import { hasLogName, isRuledOutByPath, seemsALog } from "./layouts.ts";
import { Omissions } from "./omissions.ts";

/** Many hide the delay of a network. On the local disk they would only take descriptors. */
const INSPECTED_AT_ONCE = { remote: 64, local: 8 };

/** The kubelet's gzip copy of a rotated file, while the file itself is still there. */
const HALF_COMPRESSED = /\.log\.\d{8}-\d{6}\.tmp$/;

/** Where an archive lies among others. */
type Placing = Pick<Archive, "nesting" | "packedSize">;

export class Admission {
  readonly omissions: Omissions;
  #extractor: Extractor | undefined;

  constructor(
    readonly disk: Disk,
    private readonly signal: AbortSignal,
  ) {
    this.omissions = new Omissions(disk.prefix);
  }

  /** The logs and the archives among these files. A second way to a file is dropped. */
  async inspectAll(found: readonly FoundFile[]): Promise<LogFile[]> {
    const distinct = [...groupBy(found, ({ id }) => id).values()].map(
      (twins) => twins.find(({ named }) => named) ?? twins[0],
    );
    const atOnce = INSPECTED_AT_ONCE[this.disk.prefix && !found[0]?.extracted ? "remote" : "local"];
    const files: LogFile[] = [];
    for (let start = 0; start < distinct.length; start += atOnce) {
      const batch = distinct.slice(start, start + atOnce).map((file) => this.#guarded(file, () => this.#inspect(file)));
      files.push(...(await Promise.all(batch)).flat());
    }
    return files;
  }

  /** The logs among these files, and in the archives among them. */
  async admit(found: readonly FoundFile[], placing?: Placing): Promise<LogFile[]> {
    const groups: LogFile[][] = [];
    for (const file of await this.inspectAll(found)) {
      groups.push(file.archive ? await this.#guarded(file, this.#opener(file, file.archive, placing)) : [file]);
    }
    return groups.flat();
  }

  async admitMembers(archive: Archive): Promise<LogFile[]> {
    this.#extractor ??= new (await import("../archives/extractor.ts")).Extractor(this.omissions, this.signal);
    return this.admit(await this.#extractor.extract(archive), { ...archive, nesting: archive.nesting + 1 });
  }

  #opener(file: LogFile, format: ArchiveFormat, placing?: Placing): () => Promise<LogFile[]> {
    const { nesting, packedSize } = placing ?? { nesting: 0, packedSize: (): number => file.size };
    return async () => {
      const stored = openFile(this.disk, file);
      try {
        const bytes = decompress(storedBytes(this.disk, stored));
        return await this.admitMembers({ path: file.path, format, bytes, nesting, packedSize });
      } finally {
        stored.close();
      }
    };
  }

  async #inspect(found: FoundFile): Promise<LogFile[]> {
    if (HALF_COMPRESSED.test(found.path)) return [];
    if (found.named || !isRuledOutByPath(found.path)) {
      const file = { ...found, ...(await inspect(this.disk, found)) };
      if (file.named || file.archive || seemsALog(file.path, file.sample)) return [file];
    }
    this.omissions.skip(found.path);
    return [];
  }

  /** A file that cannot be read is an error if the user named it, and otherwise a loss if it may be a log. */
  async #guarded({ path, named }: FoundFile, read: () => Promise<LogFile[]>): Promise<LogFile[]> {
    try {
      return await read();
    } catch (error) {
      if (!(error instanceof Unreadable || error instanceof TooLarge)) throw error;
      if (named || error instanceof TooLarge) throw new UserError(`${this.disk.prefix}${path} ${error.message}`);
      if (error instanceof NotText && !hasLogName(path)) this.omissions.skip(path);
      else this.omissions.lose(path, error.message);
      return [];
    }
  }
}
