// One pass over one segment's text. A job and its result are plain data, so that any thread can run it.

import type { Block } from "../../decode/block.ts";
import { programNamed } from "../../kube/programs.ts";
import { ParsedEvent } from "../../parse/parsed-event.ts";
import { Surroundings } from "../../parse/surroundings.ts";
import { type FoundName, type FuzzySearch, findCandidates } from "../../query/fuzzy/candidates.ts";
import { type ColumnName, type Columns, columnBuilder } from "../columns.ts";
import { borrowText, leadInFrom, readText, type Text } from "../text.ts";
import { type StatedTimes, TimesBuilder } from "../time/times.ts";
import { type ByteRange, textOfRange } from "./byte-range.ts";
import { eventsIn, type Page, pagesOf, plainPages } from "./pages.ts";
import { type Hits, type Probe, runProbe } from "./probe.ts";

export type Needs = { columns: readonly ColumnName[]; probes: readonly Probe[] };

/** Text whose events have been found. */
export type Located = Pick<Block, "starts" | "stamps" | "origins"> & { text: Text; leadIn?: Text };

export type Task = Needs & {
  program: string;
  timed?: boolean;
  near?: FuzzySearch;
};
export type Job = Task & ({ located: Located } | { range: ByteRange });

export type Indexed = { columns: Partial<Columns>; hits: Hits[]; stated?: StatedTimes; near?: FoundName[] };
/** For a range, `plain` is what was found there. It is missing if the text has to be decoded instead. */
export type JobResult = Indexed & { plain?: Located & { lineCount: number } };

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
  readonly #programs: string[];
  readonly #originIds: Uint32Array | undefined;

  constructor(program: string, { origins, leadIn }: Located, pages: Page[]) {
    this.surroundings = new Surroundings(() => [leadInText(leadIn), ...pages.map(({ text }) => text)]);
    this.#programs = origins?.names.map((name) => programNamed(name) ?? program) ?? [program];
    this.#originIds = origins?.ids;
  }

  read(page: Page, index: number): ParsedEvent {
    return new ParsedEvent(page.record(index), this.#programs[this.#originIds?.[index] ?? 0], this.surroundings);
  }

  readAll(page: Page): ParsedEvent[] {
    const events = new Array<ParsedEvent>(page.to - page.from);
    for (let index = page.from; index < page.to; index++) events[index - page.from] = this.read(page, index);
    return events;
  }
}

function index(task: Task, located: Located, pages: Page[]): Indexed {
  const count = eventsIn(pages);
  const reader = new Reader(task.program, located, pages);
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
    near: task.near && findCandidates(task.near, pages),
  };
}

export function runJob(job: Job): JobResult {
  if ("located" in job) return index(job, job.located, pagesOf(borrowText(job.located.text), job.located.starts));
  const text = textOfRange(job.range);
  const found = text && plainPages(borrowText(text));
  if (!text || !found) return { columns: {}, hits: [] };
  const { pages, starts, lineCount } = found;
  const located = { text, starts, leadIn: leadInFrom({ ...job.range.file, length: text.offset }) };
  return { ...index(job, located, pages), plain: { ...located, lineCount } };
}
