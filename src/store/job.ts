// One pass over one segment's text. A job and its result are plain data, so that any thread can run it.
import { programNamed } from "../kube/programs.ts";
import type { Block } from "../parse/block.ts";
import { Reading } from "../parse/reading.ts";
import { splitPlain } from "../parse/split.ts";
import { Surroundings } from "../parse/surroundings.ts";
import { type ColumnName, type Columns, columnBuilder, narrowest, type Whole } from "./columns.ts";
import { type Hits, type Probe, runProbe, wordsAround } from "./probe.ts";
import { type Stretch, textOfStretch } from "./stretch.ts";
import { borrowText, eventText, leadInFrom, type Text } from "./text.ts";
import { type StatedTimes, TimesBuilder } from "./times.ts";

export type Needs = { columns: readonly ColumnName[]; probes: readonly Probe[] };

/** Text whose events have been found. */
export type Located = Pick<Block, "starts" | "stamps" | "origins"> & { text: Text; leadIn?: Text };

export type Task = Needs & {
  program: string;
  timed?: boolean;
  /** Collect the words in which this pattern occurs. */
  wordsWith?: string;
};
export type Job = Task & ({ located: Located } | { stretch: Stretch });

export type Indexed = { columns: Partial<Columns>; hits: Hits[]; stated?: StatedTimes; words?: string[] };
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

function index(task: Task, { starts, stamps, origins, leadIn }: Located, text: string): Indexed {
  const count = starts.length;
  const surroundings = new Surroundings(() => [leadInText(leadIn), text]);
  const programs = origins?.names.map((name) => programNamed(name) ?? task.program);
  const read = (at: number): Reading => {
    const event = eventText(text, starts[at], at + 1 < count ? starts[at + 1] : text.length);
    return new Reading(event, programs && origins ? programs[origins.ids[at]] : task.program, surroundings);
  };
  const builders = task.columns.map((name) => columnBuilder(name, count));
  const times = task.timed ? new TimesBuilder(count, stamps) : undefined;
  for (let at = 0; at < count && (times || builders.length); at++) {
    const event = read(at);
    times?.add(event, at);
    for (let column = 0; column < builders.length; column++) builders[column].add(event, at);
  }
  return {
    columns: Object.fromEntries(task.columns.map((name, column) => [name, builders[column].finish()])),
    hits: task.probes.map((probe) => runProbe(probe, { text, starts, read })),
    stated: times?.finish(),
    words: task.wordsWith ? wordsAround(task.wordsWith, text) : undefined,
  };
}

export function runJob(job: Job): JobResult {
  if ("located" in job) return index(job, job.located, borrowText(job.located.text).toString("latin1"));
  const place = textOfStretch(job.stretch);
  if (!place) return { columns: {}, hits: [] };
  const text = borrowText(place).toString("latin1");
  const split = text ? splitPlain(text) : { starts: new Uint32Array(0), lines: new Uint32Array(0), lineCount: 0 };
  if (!split) return { columns: {}, hits: [] };
  const { starts, lines, lineCount } = split;
  const located = { text: place, starts, leadIn: leadInFrom({ ...job.stretch.file, length: place.offset }) };
  return { ...index(job, located, text), plain: { ...located, lines: narrowest(lines, lineCount), lineCount } };
}
