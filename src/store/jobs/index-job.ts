// One pass over one segment's text, which works out the columns and searches that were asked for.

import type { Block } from "../../decode/block.ts";
import { ExaminedEvent } from "../../kinds/examined-event.ts";
import { Surroundings } from "../../kinds/surroundings.ts";
import { type ColumnName, type Columns, columnBuilder } from "../columns.ts";
import { borrowText, leadInFrom, readText, type Text } from "../text.ts";
import { type StatedTimes, TimesBuilder } from "../time/times.ts";
import { type ByteRange, textOfRange } from "./byte-range.ts";
import type { JobType } from "./job.ts";
import { eventsIn, type Page, plainPages, readPages } from "./pages.ts";
import { type Hits, type Probe, runProbe } from "./probe.ts";

export type Needs = { columns: readonly ColumnName[]; probes: readonly Probe[] };

/** Text whose events have been found. */
export type Located = Pick<Block, "starts" | "stamps" | "origins"> & { text: Text; leadIn?: Text };

export type IndexOptions = Needs & { timed?: boolean };
/** `programs` has one for each origin. */
type IndexInput = IndexOptions & { programs: (string | null)[] } & ({ located: Located } | { range: ByteRange });

export type Indexed = { columns: Partial<Columns>; hits: Hits[]; stated?: StatedTimes };
/** For a range, `plain` is what was found there. It is missing if the text has to be decoded instead. */
type IndexOutput = Indexed & { plain?: Located & { lineCount: number } };

function leadInText(leadIn: Text | undefined): string {
  try {
    return leadIn ? readText(leadIn).toString("latin1") : "";
  } catch {
    // The segment before this one has been let go.
    return "";
  }
}

/** Gives the events of one segment their context. */
class Reader {
  readonly surroundings: Surroundings;
  readonly #programs: (string | null)[];
  readonly #originIds: Uint32Array | undefined;

  constructor(programs: (string | null)[], { origins, leadIn }: Located, pages: Page[]) {
    this.surroundings = new Surroundings(() => [leadInText(leadIn), ...pages.map(({ text }) => text)]);
    this.#programs = programs;
    this.#originIds = origins?.ids;
  }

  read(page: Page, index: number): ExaminedEvent {
    return new ExaminedEvent(page.record(index), this.#programs[this.#originIds?.[index] ?? 0], this.surroundings);
  }

  readAll(page: Page): ExaminedEvent[] {
    const events = new Array<ExaminedEvent>(page.to - page.from);
    for (let index = page.from; index < page.to; index++) events[index - page.from] = this.read(page, index);
    return events;
  }
}

function index(task: IndexInput, located: Located, pages: Page[]): Indexed {
  const count = eventsIn(pages);
  const reader = new Reader(task.programs, located, pages);
  const builders = task.columns.map((name) => columnBuilder(name, count));
  const times = task.timed ? new TimesBuilder(count, located.stamps) : undefined;
  for (const page of times || builders.length ? pages : []) {
    reader.surroundings.advance();
    const events = reader.readAll(page);
    times?.add(events, page.from);
    for (const builder of builders) builder.add(events, page.from);
  }
  return {
    columns: Object.fromEntries(task.columns.map((name, column) => [name, builders[column].finish()])),
    hits: task.probes.map((probe) => runProbe(probe, pages, (page, at) => reader.read(page, at))),
    stated: times?.finish(),
  };
}

function runIndexJob(job: IndexInput): IndexOutput {
  if ("located" in job) return index(job, job.located, readPages(job.located.text, job.located.starts));
  const text = textOfRange(job.range);
  const found = text && plainPages(borrowText(text));
  if (!text || !found) return { columns: {}, hits: [] };
  const { pages, starts, lineCount } = found;
  const located = { text, starts, leadIn: leadInFrom({ ...job.range.file, length: text.offset }) };
  return { ...index(job, located, pages), plain: { ...located, lineCount } };
}

export const INDEX_JOB: JobType<IndexInput, IndexOutput> = {
  name: "index",
  run: runIndexJob,
  mayRunAway: ({ probes }) => probes.some(({ kind }) => kind === "regex"),
};
