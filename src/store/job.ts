// One pass over one segment's text. A job and its result are plain data, so that any thread can run it.
import { programNamed } from "../kube/programs.ts";
import type { Block } from "../parse/block.ts";
import { Reading } from "../parse/reading.ts";
import { KlogRecord, readRecord } from "../parse/record.ts";
import { Surroundings } from "../parse/surroundings.ts";
import { type ColumnName, type Columns, columnBuilder, narrowest, type Whole } from "./columns.ts";
import { type FoundName, findLikenesses, type LikenessSearch } from "./likeness.ts";
import { endIn, type Page, type Paged, pagesOf, plainPages, startIn } from "./pages.ts";
import { type Hits, type Probe, runProbe } from "./probe.ts";
import { type Stretch, textOfStretch } from "./stretch.ts";
import { borrowText, leadInFrom, type Text, trimmedEnd } from "./text.ts";
import { type StatedTimes, TimesBuilder } from "./times.ts";

export type Needs = { columns: readonly ColumnName[]; probes: readonly Probe[] };

/** Text whose events have been found. */
export type Located = Pick<Block, "starts" | "stamps" | "origins"> & { text: Text; leadIn?: Text };

export type Task = Needs & {
  program: string;
  timed?: boolean;
  near?: LikenessSearch;
};
export type Job = Task & ({ located: Located } | { stretch: Stretch });

export type Indexed = { columns: Partial<Columns>; hits: Hits[]; stated?: StatedTimes; near?: FoundName[] };
/** For a stretch, `plain` is what was found there. It is missing if the text has to be decoded instead. */
export type JobResult = Indexed & { plain?: Located & { lines: Whole; lineCount: number } };

function leadInText(leadIn: Text | undefined): string {
  try {
    return leadIn ? borrowText(leadIn).toString("latin1") : "";
  } catch {
    // The segment before this one has been let go.
    return "";
  }
}

function index(task: Task, { stamps, origins, leadIn }: Located, paged: Paged): Indexed {
  const count = paged.starts.length;
  const texts = paged.pages.map(({ text }) => text);
  const surroundings = new Surroundings(() => [leadInText(leadIn), ...texts]);
  const programs = origins?.names.map((name) => programNamed(name) ?? task.program);
  const read = (page: Page, at: number): Reading => {
    const start = startIn(paged, page, at);
    const end = trimmedEnd(page.text, start, endIn(paged, page, at));
    const header = paged.headers?.[at];
    const record = header ? new KlogRecord(page.text, start, start + header, end) : readRecord(page.text, start, end);
    return new Reading(record, programs && origins ? programs[origins.ids[at]] : task.program, surroundings);
  };
  const builders = task.columns.map((name) => columnBuilder(name, count));
  const times = task.timed ? new TimesBuilder(count, stamps) : undefined;
  for (const page of times || builders.length ? paged.pages : []) {
    const events: Reading[] = [];
    for (let at = page.from; at < page.to; at++) events.push(read(page, at));
    times?.add(events, page.from);
    for (const builder of builders) builder.add(events, page.from);
  }
  return {
    columns: Object.fromEntries(task.columns.map((name, column) => [name, builders[column].finish()])),
    hits: task.probes.map((probe) => runProbe(probe, paged, read)),
    stated: times?.finish(),
    near: task.near && findLikenesses(task.near, paged),
  };
}

export function runJob(job: Job): JobResult {
  if ("located" in job) return index(job, job.located, pagesOf(borrowText(job.located.text), job.located.starts));
  const text = textOfStretch(job.stretch);
  const paged = text && plainPages(borrowText(text));
  if (!text || !paged) return { columns: {}, hits: [] };
  const { lines, lineCount } = paged;
  const located = {
    text,
    starts: paged.starts.slice(),
    leadIn: leadInFrom({ ...job.stretch.file, length: text.offset }),
  };
  return { ...index(job, located, paged), plain: { ...located, lines: narrowest(lines, lineCount), lineCount } };
}
