// What a file's name says about its place among the files that one log has been rotated through.

import { basename, dirname, join } from "node:path";
import { COMPRESSED_ENDING } from "./layouts.ts";

export type Rotation = {
  /** The name under which it was written. */
  stem: string;
  /** Grows from the oldest file to the newest. It is infinite for the file that is still being written. */
  order: number;
  /** People name separate logs this way too, so it is a rotated file only beside the file that it came from. */
  isAmbiguous?: boolean;
};

const NAMINGS: readonly { pattern: RegExp; newestFirst?: boolean; isAmbiguous?: boolean }[] = [
  // logrotate and Docker: api.log.2
  { pattern: /^(?<start>.*[a-z])\.(?<order>\d{1,4})$/i, newestFirst: true },
  // The kubelet, logrotate's dateext and klog's --log-dir: 0.log.20260304-101502, api.log-20260304
  { pattern: /^(?<start>.*[a-z])[.-](?<order>\d{4}-?\d\d-?\d\d([-_T]?\d[\d-]*)?)(\.\d+)?$/i },
  // The API server's audit log: audit-2026-03-04T10-15-02.123.log
  { pattern: /^(?<start>.+)-(?<order>\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d\.\d{3})(?<end>\.\w+)?$/ },
  // logrotate's `extension`, with and without dateext: api.2.log, api-20260304.log
  { pattern: /^(?<start>.*[a-z].*)\.(?<order>\d{1,4})(?<end>\.[a-z]+)$/i, newestFirst: true, isAmbiguous: true },
  { pattern: /^(?<start>.+?)[.-](?<order>\d{4}-?\d\d-?\d\d([-_T]?\d[\d-]*)?)(?<end>\.[a-z]+)$/i, isAmbiguous: true },
];

const COMPRESSED = new RegExp(`${COMPRESSED_ENDING}$`);

export const uncompressedName = (path: string): string => path.replace(COMPRESSED, "");

export function rotationOf(path: string): Rotation {
  const name = basename(path);
  for (const { pattern, newestFirst, isAmbiguous } of NAMINGS) {
    const { start, order, end = "" } = pattern.exec(uncompressedName(name))?.groups ?? {};
    if (!order) continue;
    const digits = order.replace(/\D/g, "");
    // A date is read as a fraction, so that it compares rightly with or without a time.
    return { stem: start + end, order: newestFirst ? -Number(digits) : Number(`0.${digits}`), isAmbiguous };
  }
  return { stem: name, order: Infinity };
}

export const writtenAs = (path: string): string => join(dirname(path), rotationOf(path).stem);

/** What the names of all the files of one log start with. */
export const familyPrefix = (name: string): string => rotationOf(name).stem.replace(/\.\w+$/, "");

export const isRotated = (path: string): boolean => rotationOf(path).order !== Infinity;

/** How often the container had restarted, if the file is named as the kubelet names them. */
export function restartOf(path: string): number | undefined {
  const count = /^(\d+)\.log$/.exec(rotationOf(path).stem)?.[1];
  return count === undefined ? undefined : Number(count);
}

export function compareAge(a: string, b: string): number {
  const restarts = (restartOf(a) ?? 0) - (restartOf(b) ?? 0);
  return restarts || Math.sign(rotationOf(a).order - rotationOf(b).order) || 0;
}

/** Sorts a followed log's files. Of a file and the compressed copy that is being made of it, only the first is kept. */
export function oldestFirst<File extends { path: string }>(files: readonly File[]): File[] {
  const paths = new Set(files.map(({ path }) => path));
  return files
    .filter(({ path }) => uncompressedName(path) === path || !paths.has(uncompressedName(path)))
    .sort((a, b) => compareAge(a.path, b.path));
}
