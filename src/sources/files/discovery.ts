// Finds the logs that appear in followed directories, and that no follower will read.

import { namingOfPath } from "../names.ts";
import type { SourceDraft } from "../opener.ts";
import { findRepeats } from "../repeats/repeats.ts";
import { writerOf } from "../repeats/suspects.ts";
import type { Arrival } from "../source.ts";
import { Admission } from "./admission.ts";
import { chain, type Log } from "./catalogue.ts";
import type { LogFile } from "./content.ts";
import type { Disk, FoundFile } from "./disk.ts";
import { draftOf } from "./history.ts";
import { mentionsTime } from "./layouts.ts";
import { rotationOf, writtenAs } from "./rotation.ts";

const POLLS_PER_DISCOVERY = 20;
/** Where a disk polls less often as a log stays idle, a search waits this many times as long. */
const IDLE_POLLS_PER_DISCOVERY = 5;

/** An empty file has yet to show what it is, so it is judged when it has grown. */
const withText = (files: FoundFile[]): FoundFile[] => files.filter(({ size }) => size > 0);

const pathsById = (files: FoundFile[]): Map<string, string> => new Map(files.map(({ id, real }) => [id, real]));

function lossDraft(disk: Disk, { path, text }: { path: string; text: string }): SourceDraft {
  return {
    naming: namingOfPath(disk.prefix, path),
    async *read(): AsyncGenerator<Arrival> {
      yield { type: "loss", text };
    },
  };
}

export class Discovery {
  /** The path of each file that has been looked at, by its id. A new file may get the id of one that was removed. */
  #judged: Map<string, string>;
  #lastFound = Date.now();

  constructor(
    private readonly disk: Disk,
    private readonly inputs: string[],
    found: FoundFile[],
    private readonly logs: Log[],
    private readonly signal: AbortSignal,
  ) {
    this.#judged = pathsById(withText(found));
  }

  get delayMs(): number {
    const { pollMs, pollDelay } = this.disk;
    const idleDelay = pollDelay?.(Date.now() - this.#lastFound) ?? 0;
    return Math.max(pollMs * POLLS_PER_DISCOVERY, idleDelay * IDLE_POLLS_PER_DISCOVERY);
  }

  async search(): Promise<SourceDraft[]> {
    const { disk, logs } = this;
    const results = await Promise.all(this.inputs.map((input) => disk.find(input)));
    const present = withText(results.flatMap(({ files }) => files));
    const keys = new Set(logs.map(({ key }) => key));
    const entered = logs.flatMap((log) => log.entered.splice(0));
    const isTaken = ({ id, real }: FoundFile): boolean =>
      entered.includes(id) || keys.has(rotationOf(real).isAmbiguous ? real : writtenAs(real));
    const judged = this.#judged;
    this.#judged = new Map([...entered.map((id) => [id, ""] as const), ...pathsById(present)]);
    const fresh = present.filter((file) => judged.get(file.id) !== this.#judged.get(file.id) && !isTaken(file));

    const admission = new Admission(disk, this.signal);
    const files = await admission.inspectAll(fresh.map((file) => ({ ...file, named: false })));
    // An archive that appears beside live logs is a backup of them, and may be half written.
    const own = files.filter((file) => !file.archive && !this.#isCopy(file, judged.has(file.id)));
    const added = chain(disk, own).filter(({ key }) => !keys.has(key));
    const writers = new Set(added.map(writerOf));
    const related = logs.filter((log) => writers.has(writerOf(log)));
    const redundant = await findRepeats(added, true, related);
    logs.push(...added);
    if (added.length > 0) this.#lastFound = Date.now();
    const losses = admission.omissions.losses.map((loss) => lossDraft(disk, loss));
    return [...added.filter((log) => !redundant.has(log)).map((log) => draftOf(log, { follow: true })), ...losses];
  }

  /** Whether it begins as a file that has been read, as the copy that a rotation makes does under any name. */
  #isCopy({ sample, real }: LogFile, hasKnownId: boolean): boolean {
    return this.logs.some(({ key, beginnings }) =>
      beginnings.some((beginning) => {
        const [shorter, longer] = beginning.length < sample.length ? [beginning, sample] : [sample, beginning];
        if (shorter === "" || !longer.startsWith(shorter)) return false;
        return hasKnownId || key === writtenAs(real) || (shorter.includes("\n") && mentionsTime(shorter));
      }),
    );
  }
}
