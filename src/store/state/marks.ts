// Events that the user has marked. A mark names its event by time and by a digest of its first line, not by file and
// line, so it is found again after rotation, under --tail and in a copy, and none of the log's text is stored.
import { DAY } from "../../util/time.ts";
import { compareEvents, type EventRef, isKept, sameEvent, timeOf } from "../order.ts";
import { readEvent } from "../read-event.ts";
import { timingOf } from "../segment.ts";
import type { Store } from "../store.ts";
import { digestOf, StateFolder } from "./state-folder.ts";

export type Mark = { ref: EventRef; time: number; note: string };

type SavedMark = {
  /** The event's time on the store's axis and by its log's own clock. Another --tz moves one or the other. */
  time: number;
  wall: number;
  digest: string;
  /** Which it is, from 0, of several events with the same time and first line. */
  nth: number;
  note: string;
};

/** Logs give times to the microsecond, and a sum of doubles is a little off. */
const SAME_TIME_MS = 0.0009;

const folder = new StateFolder<SavedMark>("marks", {
  time: "number",
  wall: "number",
  digest: "string",
  nth: "number",
  note: "string",
});

/** Later lines may still be on their way when an event is marked. */
const digestAt = (ref: EventRef): string => digestOf(readEvent(ref).text.split("\n", 1)[0]);

/** A klog header has no year, so the one that kaplore works out can differ between runs. */
function inEachYear(wall: number, start: number, end: number): number[] {
  const [first, last] = [start, end].map((time) => new Date(time).getUTCFullYear());
  return Array.from({ length: last - first + 1 }, (_, at) => new Date(wall).setUTCFullYear(first + at) + (wall % 1));
}

/** The events that fit a saved mark, by input and then in the order written. */
function eventsLike(store: Store, { time, wall, digest }: Omit<SavedMark, "nth" | "note">): EventRef[] {
  const range = store.timeRange();
  if (!range) return [];
  const walls = inEachYear(wall, range.start - DAY, range.end + DAY);
  if (![time, ...walls].some((each) => each > range.start - DAY && each < range.end + DAY)) return [];
  const found: EventRef[] = [];
  for (const input of store.inputs) {
    const wanted = [time, ...walls.map((each) => input.fromWallClock(each))];
    for (const segment of input.segments) {
      const { times, earliest, latest } = timingOf(segment);
      const within = wanted.filter((each) => each > earliest - SAME_TIME_MS && each < latest + SAME_TIME_MS);
      for (let index = 0; within.length > 0 && index < times.length; index++) {
        if (within.some((each) => Math.abs(times[index] - each) < SAME_TIME_MS))
          found.push({ input, ordinal: segment.first + index });
      }
    }
  }
  return found.filter((ref) => digestAt(ref) === digest);
}

/** The marks on one store's events. A change holds for this run even if it throws, as it does when it cannot be saved. */
export class Marks {
  readonly #store: Store;
  readonly #saved: Map<string, SavedMark>;
  /** By id, the events that have been found. */
  readonly #refs = new Map<string, EventRef>();

  constructor(store: Store) {
    this.#store = store;
    this.#saved = folder.read((text) => store.note(text));
  }

  /** In the order of their events. */
  list(): Mark[] {
    const marks = [...this.#saved].flatMap(([id, saved]) => {
      const ref = this.#refOf(id, saved);
      return ref && isKept(ref) ? [{ ref, time: timeOf(ref), note: saved.note }] : [];
    });
    return marks.sort((a, b) => compareEvents(a.ref, b.ref));
  }

  /** The event must have a time. */
  set(ref: EventRef, note: string): void {
    const time = timeOf(ref);
    const event = { time, wall: time + (ref.input.offsetAt(time) ?? 0), digest: digestAt(ref) };
    const nth = eventsLike(this.#store, event).findIndex((other) => sameEvent(other, ref));
    const [id = digestOf(`${event.digest} ${time} ${nth}`)] = this.#idsOn(ref);
    this.#saved.set(id, { ...event, nth, note });
    this.#refs.set(id, ref);
    folder.write(id, { ...event, nth, note });
  }

  remove(ref: EventRef): void {
    for (const id of this.#idsOn(ref)) {
      this.#saved.delete(id);
      folder.remove(id);
    }
  }

  #idsOn(ref: EventRef): string[] {
    return [...this.#saved].filter(([id, saved]) => sameEvent(this.#refOf(id, saved), ref)).map(([id]) => id);
  }

  #refOf(id: string, saved: SavedMark): EventRef | undefined {
    // Until the log has loaded, its times may still move and a like event may be missing.
    if (this.#refs.has(id) || !this.#store.loaded) return this.#refs.get(id);
    const like = eventsLike(this.#store, saved);
    const ref = like[saved.nth] ?? like.at(-1);
    if (ref) this.#refs.set(id, ref);
    return ref;
  }
}

/** The marks on a loaded store's events, in order. A saved mark that cannot be read becomes one of the store's notes. */
export const readMarks = (store: Store): Mark[] => new Marks(store).list();
