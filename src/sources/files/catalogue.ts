// Decides which files are parts of one log.

import { basename, dirname } from "node:path";
import { groupBy } from "../../util/collections.ts";
import { RepeatFilter } from "../repeats/filter.ts";
import type { LogFile } from "./content.ts";
import type { Disk } from "./disk.ts";
import { hasLogName } from "./layouts.ts";
import { compareAge, isRotated, restartOf, rotationOf, writtenAs } from "./rotation.ts";

export type Log = {
  disk: Disk;
  /** The same for all of its files, whenever they are found. */
  key: string;
  /** The path by which the user knows it. */
  title: string;
  /** Oldest first, and never empty. */
  files: LogFile[];
  /** A container's folder, in which each restart begins a new file. */
  restarts: boolean;
  /** The ids of the files that its follower has lately entered, which are no new logs whatever they are renamed to. */
  entered: string[];
  /** How its latest files began, read as Latin-1. A file that appears and begins so is a copy of one. */
  beginnings: string[];
  filter: RepeatFilter;
};

const POD_FOLDER = /[^/_]+_[^/_]+_[^/_]+\/[^/]+\/[^/]+$/;
const CRI_LINE = /^\d{4}-\S+ std(out|err) [FP]/;

/** People also call the logs of three servers 1.log, 2.log and 3.log, so the name alone does not tell. */
export const isContainerFile = ({ real, sample }: LogFile): boolean =>
  restartOf(real) !== undefined && (POD_FOLDER.test(real) || CRI_LINE.test(sample));

/** Whether a file may still grow. */
export const isFollowable = ({ form, extracted }: LogFile): boolean => form !== "compressed" && !extracted;

export function chain(disk: Disk, files: readonly LogFile[]): Log[] {
  const containers = new Set(files.filter(isContainerFile).map(({ real }) => dirname(real)));
  const present = new Set(files.map(({ real }) => real));
  function keyOf({ real }: LogFile): string {
    if (restartOf(real) !== undefined && containers.has(dirname(real))) return dirname(real);
    const written = writtenAs(real);
    // server.1 and server.2 may be two servers; beside `server`, or as server.log.1, they are its past.
    const isCertain = hasLogName(written) && !rotationOf(real).isAmbiguous;
    return !isRotated(real) || present.has(written) || isCertain ? written : real;
  }
  return [...groupBy(files, keyOf)].map(([key, group]) => {
    group.sort((a, b) => compareAge(a.real, b.real) || a.modified - b.modified);
    const restarts = containers.has(key);
    const { path, real, named } = group[group.length - 1];
    const isFolder = restarts && basename(path) === basename(real) && (group.length > 1 || !named);
    const beginnings = group.map(({ sample }) => sample);
    return {
      disk,
      key,
      title: isFolder ? key : path,
      files: group,
      restarts,
      entered: [],
      beginnings,
      filter: new RepeatFilter(),
    };
  });
}
