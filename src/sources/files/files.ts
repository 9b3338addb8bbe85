// Files, directories and wildcards on one disk, as sources.

import { UserError } from "../../util/errors.ts";
import type { Context, OpenedInput, SourceDraft } from "../opener.ts";
import { admitAll, chain, type Log } from "./catalogue.ts";
import type { Disk, FoundFile } from "./disk.ts";
import { draftOf } from "./history.ts";
import { writtenAs } from "./rotation.ts";
import { repeatedIn } from "./severities.ts";

const POLLS_PER_DISCOVERY = 20;

async function withoutRepeats(logs: Log[], others: Log[], notes: string[]): Promise<Log[]> {
  const kept: Log[] = [];
  for (const log of logs) {
    const holder = await repeatedIn(log, others);
    if (holder) notes.push(`skipped ${log.disk.prefix}${log.title}: its records are also in ${holder.title}`);
    else kept.push(log);
  }
  return kept;
}

/** Makes a function that finds the logs which have appeared in these directories, and that no follower will read. */
function discoverer(disk: Disk, inputs: string[], found: FoundFile[], logs: Log[]): () => Promise<SourceDraft[]> {
  // An empty file has yet to show what it is, so it is judged when it has grown.
  const withText = (files: FoundFile[]): FoundFile[] => files.filter(({ size }) => size > 0);
  let judged = new Set(withText(found).map(({ id }) => id));
  return async () => {
    const results = await Promise.all(inputs.map((input) => disk.find(input)));
    const present = withText(results.flatMap(({ files }) => files));
    const keys = new Set(logs.map(({ key }) => key));
    const entered = logs.flatMap((log) => log.entered.splice(0));
    const fresh = present.filter(
      ({ id, real }) => !judged.has(id) && !entered.includes(id) && !keys.has(writtenAs(real)),
    );
    judged = new Set([...present.map(({ id }) => id), ...entered]);
    const unnamed = fresh.map((file) => ({ ...file, named: false }));
    const added = chain(disk, await admitAll(disk, unnamed, () => {})).filter(({ key }) => !keys.has(key));
    logs.push(...added);
    return (await withoutRepeats(added, logs, [])).map((log) => draftOf(log, { follow: true }));
  };
}

export async function openFiles(disk: Disk, inputs: readonly string[], context: Context): Promise<OpenedInput> {
  const skipped: string[] = [];
  const skip = (path: string, reason: string): void => void skipped.push(`${disk.prefix}${path} ${reason}`);
  const results = await Promise.all(inputs.map((input) => disk.find(input)));
  for (const { files, problems } of results) {
    if (files.length === 0 && problems.length > 0) throw new UserError(problems[0]);
    skipped.push(...problems);
  }
  const found = results.flatMap(({ files }) => files);
  const all = chain(disk, await admitAll(disk, found, skip));
  // A named file is followed by its name. Only a directory or a wildcard can come to mean other files.
  const growing = inputs.filter((input, index) => !results[index].files.some(({ path }) => path === input));
  if (all.length === 0 && !context.follow) {
    const example = skipped.length > 0 ? ` (${skipped[0]})` : "";
    throw new UserError(`${disk.prefix}${inputs[0]} holds no logs${example}: name a file to read it as one`);
  }
  context.notes.push(...skipped.map((reason) => `skipped: ${reason}`));
  const logs = await withoutRepeats(all, all, context.notes);

  const discover = discoverer(disk, growing, found, all);
  let lastFound = Date.now();
  async function look(): Promise<SourceDraft[]> {
    const drafts = await discover();
    if (drafts.length > 0) lastFound = Date.now();
    return drafts;
  }
  return {
    drafts: logs.map((log) => draftOf(log, context)),
    discover: growing.length > 0 ? look : undefined,
    get discoverMs(): number {
      return Math.max(disk.pollMs * POLLS_PER_DISCOVERY, 5 * (disk.pollDelay?.(Date.now() - lastFound) ?? 0));
    },
  };
}
