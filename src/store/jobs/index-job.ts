// One pass over one segment's text, which works out the columns, searches and summary that were asked for.
import type { Block } from "../../decode/block.ts";
import { MessageCache } from "../../kinds/examine.ts";
import { type SegmentSummary, Summariser } from "../../kinds/summary.ts";
import { ParsedEvent } from "../../parse/parsed-event.ts";
import { type ColumnName, type Columns, columnBuilder } from "../columns.ts";
import { type Text, withText } from "../text.ts";
import { type StatedTimes, TimesBuilder } from "../time/times.ts";
import { type ByteRange, textOfRange } from "./byte-range.ts";
import type { JobType } from "./job.ts";
import { eventsIn, type Page, plainPages, readPages } from "./pages.ts";
import { type Hits, type Probe, runProbe } from "./probe.ts";

/** `summary` asks for the episodes from which findings are made. */
export type Needs = { columns: readonly ColumnName[]; probes: readonly Probe[]; summary?: boolean };

/** Text whose events have been found. */
export type Located = Pick<Block, "starts" | "stamps" | "origins"> & { text: Text };

/** With a `mask`, the summary's trouble is only that of the events that have a 1 in it. */
export type IndexOptions = Needs & { timed?: boolean; mask?: Uint8Array };

/** `programs` has one for each origin. `times` are the events', once the clock has settled them. */
export type IndexTask = IndexOptions & { programs: (string | null)[]; times?: Float64Array };
type IndexInput = IndexTask & ({ located: Located } | { range: ByteRange | Text });

export type Indexed = { columns: Partial<Columns>; hits: Hits[]; stated?: StatedTimes; summary?: SegmentSummary };
/** For a range, `plain` is what was found there. It is missing if the text has to be decoded instead. */
type IndexOutput = Indexed & { plain?: Located & { lineCount: number } };

type EventReader = (page: Page, at: number) => ParsedEvent;

const eventReader =
  (programs: IndexTask["programs"], originIds: Uint32Array | undefined): EventReader =>
  (page, at) =>
    new ParsedEvent(page.record(at), programs[originIds ? originIds[at] : 0]);

/** Apart from `index`, whose tasks come in many shapes: V8 would compile this loop again for each. */
function readEvents(page: Page, read: EventReader): ParsedEvent[] {
  const events = new Array<ParsedEvent>(page.to - page.from);
  for (let at = page.from; at < page.to; at++) events[at - page.from] = read(page, at);
  return events;
}

export function index(
  task: IndexTask,
  { origins, stamps }: Pick<Located, "origins" | "stamps">,
  pages: Page[],
): Indexed {
  const count = eventsIn(pages);
  const read = eventReader(task.programs, origins?.ids);
  const settled = task.times;
  const timeOf = ({ record }: ParsedEvent, at: number): number =>
    settled?.[at] ?? (record.stamp.time || (stamps?.times[at] ?? Number.NaN));
  const columns = task.columns.map((name) => columnBuilder(name, count));
  const times = task.timed ? new TimesBuilder(count, stamps) : undefined;
  const summary = task.summary ? new Summariser(timeOf, origins?.ids, task.mask) : undefined;
  const builders = [times, summary, ...columns].filter((builder) => builder !== undefined);
  const cache = new MessageCache();
  for (const page of builders.length ? pages : []) {
    const events = readEvents(page, read);
    for (const builder of builders) builder.add(events, page.from, cache);
  }
  return {
    columns: Object.fromEntries(task.columns.map((name, at) => [name, columns[at].finish()])),
    hits: task.probes.map((probe) => runProbe(probe, pages, read)),
    stated: times?.finish(),
    summary: summary?.finish(),
  };
}

function indexRange(task: IndexTask, range: ByteRange | Text): IndexOutput {
  const notPlain = { columns: {}, hits: [] };
  const text = "file" in range ? textOfRange(range) : range;
  if (!text) return notPlain;
  return withText(text, (bytes) => {
    const found = plainPages(bytes);
    if (!found) return notPlain;
    const { pages, starts, lineCount } = found;
    return { ...index(task, {}, pages), plain: { text, starts, lineCount } };
  });
}

const indexLocated = (task: IndexTask, located: Located): Indexed =>
  withText(located.text, (bytes) => index(task, located, readPages(bytes, located.starts)));

export const INDEX_JOB: JobType<IndexInput, IndexOutput> = {
  name: "index",
  run: (job) => ("located" in job ? indexLocated(job, job.located) : indexRange(job, job.range)),
  mayRunAway: ({ probes }) => probes.some(({ kind }) => kind === "regex"),
};
