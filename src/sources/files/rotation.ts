// What a file's name says about its place among the files that one log has been rotated through.

import { basename, dirname, join } from "node:path";

export type Rotation = {
  /** The name under which it was written. */
  stem: string;
  /** Grows from the oldest file to the newest. It is infinite for the file that is still being written. */
  order: number;
};

const NAMINGS: readonly { name: RegExp; newestFirst?: boolean }[] = [
  // logrotate and Docker: api.log.2.gz
  { name: /^(?<start>.*[a-z])\.(?<order>\d{1,4})(\.gz)?$/i, newestFirst: true },
  // The kubelet, logrotate's dateext and klog's --log-dir: 0.log.20260304-101502, api.log-20260304
  { name: /^(?<start>.*[a-z])[.-](?<order>\d{4}-?\d\d-?\d\d([-_T]?\d[\d-]*)?)(\.\d+)?(\.gz)?$/i },
  // The API server's audit log: audit-2026-03-04T10-15-02.123.log
  { name: /^(?<start>.+)-(?<order>\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d\.\d{3})(?<end>\.\w+?)?(\.gz)?$/ },
];

export function rotationOf(path: string): Rotation {
  const name = basename(path);
  for (const naming of NAMINGS) {
    const { start, order, end = "" } = naming.name.exec(name)?.groups ?? {};
    if (!order) continue;
    const digits = order.replace(/\D/g, "");
    // A date is read as a fraction, so that it compares rightly with or without a time.
    return { stem: start + end, order: naming.newestFirst ? -Number(digits) : Number(`0.${digits}`) };
  }
  return { stem: name, order: Infinity };
}

export const writtenAs = (path: string): string => join(dirname(path), rotationOf(path).stem);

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

/** Sorts one log's files. Of a file and the gzip copy that is being made of it, only the first is kept. */
export function oldestFirst<File extends { path: string }>(files: readonly File[]): File[] {
  const paths = new Set(files.map(({ path }) => path));
  return files
    .filter(({ path }) => !(path.endsWith(".gz") && paths.has(path.slice(0, -".gz".length))))
    .sort((a, b) => compareAge(a.path, b.path));
}
