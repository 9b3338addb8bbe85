// Decides which of the files that were found are logs, and which of those are parts of one log.

import { basename, dirname } from "node:path";
import { groupBy } from "../../util/collections.ts";
import { UserError } from "../../util/errors.ts";
import { type Content, inspect } from "./content.ts";
import { type Disk, type FoundFile, Unreadable } from "./disk.ts";
import { isRotated, oldestFirst, restartOf, writtenAs } from "./rotation.ts";

export type LogFile = FoundFile & Content;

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
};

/** Enough to hide the delay of a network, and few enough for any limit on descriptors. */
const INSPECTED_AT_ONCE = 64;

const NEVER_A_LOG = /\.(tmp|swp|ya?ml|toml|conf|ini|md|html?|svg|xml|sh|py|go|[jt]s|pem|crt|key)(\.gz)?$/i;
/** The kubelet's gzip copy of a rotated file, while the file itself is still there. */
const HALF_COMPRESSED = /\.log\.\d{8}-\d{6}\.tmp$/;
const LOG_NAME = /(^|[._-])logs?([._-]|$)(?!json|csv)/i;
const TIMED = /\d\d:\d\d:\d\d/;
const JSON_DOCUMENT = /^\s*(\{\s*["}]|\[\s*[{"\]])/;
const JSON_RECORD = /"(@?message|msg|log|log_s|line|textPayload|jsonPayload|auditID)"\s*:/i;
const KUBERNETES_OBJECT = /"apiVersion"\s*:\s*"(?!audit)/;
const CRI_LINE = /^\d{4}-\S+ std(out|err) [FP]/;

/** Asked only of a file that was found in a directory: what the user names is always read. */
function seemsALog({ path, sample }: LogFile): boolean {
  if (NEVER_A_LOG.test(path)) return false;
  if (LOG_NAME.test(basename(path))) return true;
  if (!JSON_DOCUMENT.test(sample)) return TIMED.test(sample);
  return sample.includes('"auditID"') || (JSON_RECORD.test(sample) && !KUBERNETES_OBJECT.test(sample));
}

async function admit(disk: Disk, found: FoundFile, skip: (path: string, reason: string) => void): Promise<LogFile[]> {
  if (HALF_COMPRESSED.test(found.path)) return [];
  try {
    const member = { ...found, ...(await inspect(disk, found)) };
    if (found.named || seemsALog(member)) return [member];
    skip(found.path, "is not a log");
  } catch (error) {
    if (!(error instanceof Unreadable)) throw error;
    if (found.named) throw new UserError(`${disk.prefix}${found.path} ${error.message}`);
    skip(found.path, error.message);
  }
  return [];
}

const POD_FOLDER = /[^/_]+_[^/_]+_[^/_]+\/[^/]+\/[^/]+$/;

/** People also call the logs of three servers 1.log, 2.log and 3.log, so the name alone does not tell. */
const isContainerFile = ({ real, sample }: LogFile): boolean =>
  restartOf(real) !== undefined && (POD_FOLDER.test(real) || CRI_LINE.test(sample));

/** Drops the files that are not logs, telling `skip` of each, and the second way to any file. */
export async function admitAll(
  disk: Disk,
  found: readonly FoundFile[],
  skip: (path: string, reason: string) => void,
): Promise<LogFile[]> {
  const distinct = [...groupBy(found, ({ id }) => id).values()].map(
    (twins) => twins.find(({ named }) => named) ?? twins[0],
  );
  const members: LogFile[] = [];
  for (let start = 0; start < distinct.length; start += INSPECTED_AT_ONCE) {
    const batch = distinct.slice(start, start + INSPECTED_AT_ONCE).map((file) => admit(disk, file, skip));
    members.push(...(await Promise.all(batch)).flat());
  }
  return members;
}

export function chain(disk: Disk, members: readonly LogFile[]): Log[] {
  const containers = new Set(members.filter(isContainerFile).map(({ real }) => dirname(real)));
  const present = new Set(members.map(({ real }) => real));
  function keyOf({ real }: LogFile): string {
    if (restartOf(real) !== undefined && containers.has(dirname(real))) return dirname(real);
    const written = writtenAs(real);
    // server.1 and server.2 may be two servers; beside `server`, or as server.log.1, they are its past.
    return !isRotated(real) || present.has(written) || LOG_NAME.test(basename(written)) ? written : real;
  }
  return [...groupBy(members, keyOf)].map(([key, group]) => {
    const byReal = oldestFirst(group.map((member) => ({ path: member.real, member })));
    const files = byReal.map(({ member }) => member);
    const restarts = containers.has(key);
    const { path, real, named } = files[files.length - 1];
    const isFolder = restarts && basename(path) === basename(real) && (files.length > 1 || !named);
    return { disk, key, title: isFolder ? key : path, files, restarts, entered: [] };
  });
}
