// Decides whether the events that two logs share make them copies of one log, or are alike by chance.

import { EventIndex, type Fingerprint, UNKNOWN } from "./fingerprint.ts";
import type { Survey } from "./survey.ts";

/** A copy may lack a few events, or differ in them: journald drops very long ones. */
const LEAST_SHARED = 0.9;

const indexes = new WeakMap<Survey, EventIndex>();

function indexOf(survey: Survey): EventIndex {
  const index = indexes.get(survey) ?? new EventIndex(survey.events);
  indexes.set(survey, index);
  return index;
}

/** The first and the last event that are surely whole. A copy may begin or end in the middle of one. */
function wholeRange({ events, isCut }: Survey): [number, number] {
  if (events.length < 2) return [0, 0];
  const [{ hasHeader, place }, second] = events;
  const mayBeRemainder = !hasHeader && (place === UNKNOWN || place === second.place);
  return [mayBeRemainder ? 1 : 0, events.length - (isCut ? 2 : 1)];
}

/**
 * For each event of `copy`, whether `original` has it. Nothing if they are different logs. With `sameWriter`, or where
 * the lines name one pod or host, any shared event is a repeat. Otherwise two servers may have logged the same thing at
 * the same time, so the shared events must be one run that begins and ends where one of the logs does.
 */
export function repeatsIn(copy: Survey, original: Survey, sameWriter: boolean): boolean[] | undefined {
  const matches = copy.events.map(indexOf(original).matcher());
  const isRepeat = matches.map(Boolean);
  const dated = matches.filter((match, index) => match && (match.sameMoment || copy.events[index].isTimed));
  if (dated.length === 0) return undefined;

  const [first, last] = [isRepeat.indexOf(true), isRepeat.lastIndexOf(true)];
  const [copyStart, copyEnd] = wholeRange(copy);
  const isInCopy = (event: Fingerprint): boolean => Boolean(indexOf(copy).matcher()(event));
  const [hasStart, hasEnd] = wholeRange(original).map((index) => isInCopy(original.events[index]));
  const isOneRun = matches.filter(Boolean).length >= (last - first + 1) * LEAST_SHARED;
  const isCopy = isOneRun && (first <= copyStart || hasStart) && (last >= copyEnd || hasEnd);
  if (!isCopy && !sameWriter && !dated.some((match) => match?.samePlace)) return undefined;

  // Where the original goes on, the half event at an end of the copy is a piece of one that it has whole.
  if (first === copyStart && !hasStart) isRepeat[0] = true;
  if (last === copyEnd && !hasEnd) isRepeat[isRepeat.length - 1] = true;
  return isRepeat;
}
