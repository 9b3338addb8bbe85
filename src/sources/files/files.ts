// Files, directories, archives and wildcards on one disk, as sources.

import { UserError } from "../../util/errors.ts";
import type { Context, OpenedInput, SourceDraft } from "../opener.ts";
import { findCopies } from "../repeats/copies.ts";
import { Admission } from "./admission.ts";
import { chain, type Log } from "./catalogue.ts";
import type { LogFile } from "./content.ts";
import type { Disk } from "./disk.ts";
import { draftOf } from "./history.ts";
import { someOf } from "./omissions.ts";

/** Makes logs of the files that were admitted from `input`, and tells of all that was left out. */
export async function logsOf(
  input: string,
  files: LogFile[],
  { disk, omissions }: Admission,
  context: Context,
): Promise<{ logs: Log[]; drafts: SourceDraft[] }> {
  if (files.length === 0 && !context.follow) {
    const { losses, skipped } = omissions;
    const others = skipped.length > 0 ? ` (it has ${someOf(skipped)})` : "";
    throw new UserError(
      losses[0]?.text ?? `${disk.prefix}${input} holds no logs${others}: name a file to read it as one`,
    );
  }
  const copies = await findCopies(disk, files, context.follow);
  const all = chain(
    disk,
    files.filter((file) => !copies.has(file)),
  );
  // Comparing logs loads the decoder, which a lone plain file never needs.
  const redundant =
    all.length > 1 ? await (await import("../repeats/repeats.ts")).findRepeats(all, context.follow) : new Set<Log>();
  const logs = all.filter((log) => !redundant.has(log));
  for (const { path } of copies) omissions.skipCopy(path);
  for (const { title } of redundant) omissions.skipCopy(title);
  context.notes.push(...omissions.notes);
  for (const { text } of omissions.losses) context.losses.push(text);
  return { logs, drafts: logs.map((log) => draftOf(log, context)) };
}

export async function openFiles(disk: Disk, inputs: readonly string[], context: Context): Promise<OpenedInput> {
  const admission = new Admission(disk, context.signal);
  const results = await Promise.all(inputs.map((input) => disk.find(input)));
  for (const { files, problems, skipped = [] } of results) {
    if (files.length === 0 && problems.length > 0) throw new UserError(problems[0]);
    context.losses.push(...problems);
    for (const path of skipped) admission.omissions.skip(path);
  }
  const found = results.flatMap(({ files }) => files);
  const { logs, drafts } = await logsOf(inputs[0], await admission.admit(found), admission, context);

  // A named file is followed by its name. Only a directory or a wildcard can come to mean other files.
  const growing = inputs.filter((input, index) => !results[index].files.some(({ path }) => path === input));
  if (!context.follow || growing.length === 0) return { drafts };
  const { Discovery } = await import("./discovery.ts");
  const discovery = new Discovery(disk, growing, found, logs, context.signal);
  return {
    drafts,
    discover: () => discovery.search(),
    get discoverMs(): number {
      return discovery.delayMs;
    },
  };
}
