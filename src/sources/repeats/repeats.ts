// A log that is present twice counts once. Each log is surveyed, the pairs that may share events are read whole and
// compared, and of two copies the shorter gives only what the longer lacks.

import { isFollowable, type Log } from "../files/catalogue.ts";
import { beginsInside } from "./bisect.ts";
import { repeatsIn } from "./overlap.ts";
import { estimatedBytes, type Survey, surveyEnds, surveyWhole } from "./survey.ts";
import { findSuspects, writerOf } from "./suspects.ts";

/** The smallest logs are surveyed whole, up to this much in all. It is little, as the first rows wait for it. */
const WHOLE_BYTES = 16 * 2 ** 20;
/** How much of each end of the others is surveyed: less, the more logs there are. */
const END_BYTES = { most: 64 * 1024, least: 4 * 1024 };
/** Each takes about a millisecond. */
const MOST_BISECTIONS = 500;
const SURVEYED_AT_ONCE = 8;

async function surveyAll(logs: readonly Log[]): Promise<Map<Log, Survey>> {
  const surveys = new Map<Log, Survey>();
  const smallestFirst = logs.toSorted((a, b) => estimatedBytes(a) - estimatedBytes(b));
  const endBytes = Math.max(END_BYTES.least, Math.min(END_BYTES.most, Math.floor(WHOLE_BYTES / 4 / logs.length)));
  let allowance = logs[0].disk.prefix ? 0 : WHOLE_BYTES;
  for (let start = 0; start < logs.length; start += SURVEYED_AT_ONCE) {
    const batch = smallestFirst.slice(start, start + SURVEYED_AT_ONCE).map(async (log) => {
      allowance -= estimatedBytes(log);
      surveys.set(log, await (allowance >= 0 ? surveyWhole(log) : surveyEnds(log, endBytes)));
    });
    await Promise.all(batch);
  }
  return surveys;
}

/** The logs that begin in the unread middle of another, and those others. */
async function findExcerpts(surveys: ReadonlyMap<Log, Survey>): Promise<Log[]> {
  const large = [...surveys].filter(([{ disk }, { isWhole }]) => !isWhole && !disk.prefix).map(([log]) => log);
  if (large.length * surveys.size > MOST_BISECTIONS) return [];
  const found: Log[] = [];
  for (const holder of large) {
    for (const log of surveys.keys()) if (log !== holder && (await beginsInside(log, holder))) found.push(log, holder);
  }
  return found;
}

/** The logs that may share events with another, each read whole. */
async function surveySuspects(logs: readonly Log[]): Promise<Map<Log, Survey>> {
  const surveys = await surveyAll(logs);
  const suspects = new Set([...findSuspects(surveys).keys(), ...(await findExcerpts(surveys))]);
  const wholes = new Map<Log, Survey>();
  for (const log of logs.filter((each) => suspects.has(each))) {
    const survey = surveys.get(log);
    wholes.set(log, survey?.isWhole ? survey : await surveyWhole(log));
  }
  return wholes;
}

/**
 * Sets up each log's filter, and gives the logs that have nothing of their own. While following, one that may still
 * grow is never among those. The `settled` logs are already being read, and give up nothing that they have.
 */
export async function findRepeats(
  logs: readonly Log[],
  follow: boolean,
  settled: readonly Log[] = [],
): Promise<Set<Log>> {
  const redundant = new Set<Log>();
  if (logs.length === 0) return redundant;
  const wholes = await surveySuspects([...settled, ...logs]);
  const suspects = findSuspects(wholes);
  const ranked = [...wholes].sort(
    ([a, one], [b, other]) => +settled.includes(b) - +settled.includes(a) || other.events.length - one.events.length,
  );
  const earlier = new Map<Log, Survey>();
  for (const [log, survey] of ranked) {
    let isRepeat = survey.events.map(() => false);
    for (const other of settled.includes(log) ? [] : (suspects.get(log) ?? [])) {
      const original = earlier.get(other);
      const sameWriter = writerOf(log) === writerOf(other);
      const found = original && repeatsIn(survey, original, sameWriter);
      if (found) isRepeat = isRepeat.map((known, index) => known || found[index]);
      if (!follow || !(found || sameWriter)) continue;
      log.filter.partners.add(other.filter);
      other.filter.partners.add(log.filter);
    }
    const repeats = survey.events.filter((_, index) => isRepeat[index]);
    const mayGrow = follow && isFollowable(log.files[log.files.length - 1]);
    if (repeats.length > 0 && repeats.length === isRepeat.length && !mayGrow) redundant.add(log);
    else if (repeats.length > 0) log.filter.dropAll(repeats);
    earlier.set(log, survey);
  }
  return redundant;
}
