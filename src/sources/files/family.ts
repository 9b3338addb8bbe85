// The files of a followed log as they are now, and which of them have been read.

import { basename, dirname } from "node:path";
import type { Log } from "./catalogue.ts";
import type { Cursor } from "./cursor.ts";
import type { FileInfo } from "./disk.ts";
import { ignoreUnreadable } from "./errors.ts";
import { compareAge, familyPrefix, oldestFirst, restartOf, rotationOf } from "./rotation.ts";

/** Changes whenever the file does. */
export const versionOf = (file?: FileInfo): string => `${file?.id} ${file?.size} ${file?.modified}`;

export class Family {
  /** The name that is followed. It changes only when a container restarts. */
  path: string;
  readonly #real: string;
  /** The versions of the files that lay behind the cursor when it entered its file. */
  #passed = new Set<string>();
  /** The names of a container's runs that were there at the start, later than the cursor's, and not asked for. */
  #unwanted = new Set<string>();

  constructor(private readonly log: Log) {
    ({ path: this.path, real: this.#real } = log.files[log.files.length - 1]);
  }

  /** Oldest first. */
  async list(): Promise<FileInfo[]> {
    const { disk, restarts } = this.log;
    // Someone who names api.log.1 does not mean api.log, so the name is not traced back.
    const stem = basename(this.#real);
    const start = restarts ? "" : familyPrefix(stem);
    const [listed, named] = await Promise.all([disk.list(dirname(this.#real), start), disk.stat(this.path)]);
    const files = listed.filter(({ path }) => {
      const other = rotationOf(path).stem;
      return restarts ? restartOf(path) !== undefined && !this.#unwanted.has(other) : other === stem;
    });
    const ordered = oldestFirst(files);
    // The name may itself look rotated, or be a symbolic link that has been pointed elsewhere.
    return named && !ordered.some(({ id }) => id === named.id) ? [...ordered, named] : ordered;
  }

  /** Sorts the files into read and unread, as following begins in this one. */
  async startAt({ id, modified }: FileInfo): Promise<void> {
    const files = await this.list();
    const others = files.filter((file) => file.id !== id);
    const later = others.filter(({ path }) => compareAge(path, this.#real) > 0);
    this.#unwanted = new Set(later.map(({ path }) => rotationOf(path).stem));
    const read = new Set(this.log.files.map(versionOf));
    // The log may have been rotated since it was found, and a compressed copy is younger than the file after it.
    const place = files.findIndex((file) => file.id === id);
    const before = place < 0 ? others.filter(({ path }) => path !== this.#real) : files.slice(0, place);
    this.passOnly(before.filter((file) => file.modified <= modified || read.has(versionOf(file))));
  }

  passOnly(files: FileInfo[]): void {
    this.#passed = new Set(files.map(versionOf));
  }

  pass(file: FileInfo): void {
    this.#passed.add(versionOf(file));
  }

  isPassed(file: FileInfo): boolean {
    return this.#passed.has(versionOf(file));
  }

  hasNewText(file: FileInfo): boolean {
    return file.size > 0 && !this.isPassed(file);
  }

  /** Moves a lost cursor to a copy of its file that has a name of no known rotation, such as api.log.old. */
  async findRenamedCopy(cursor: Cursor): Promise<boolean> {
    for (const file of await this.log.disk.list(dirname(this.#real), "")) {
      if (file.modified >= cursor.info.modified && (await cursor.recognise(file, false).catch(ignoreUnreadable))) break;
    }
    return !cursor.lost;
  }
}
