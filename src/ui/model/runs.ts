// A run is the neighbouring events that share a row of the list: one event, or all of one pattern while `r` folds them.
import type { Selection } from "../../query/selection.ts";
import type { Coded } from "../../store/columns.ts";
import { Fold } from "../../store/fold.ts";
import { compareEvents, type EventPosition, type EventRef, positionOf, sameEvent } from "../../store/order.ts";
import { coded, columnsFor } from "../../store/read-column.ts";
import type { Store } from "../../store/store.ts";
import { Observable } from "../../util/observable.ts";

/** The events of a selection, or some of them. */
export type EventWalk = Pick<Selection, "walk">;

/** `ref` is the event that the row shows. `isMixed` if they come from several inputs or origins. */
export type EventRun = { ref: EventRef; first: EventRef; last: EventRef; count: number; isMixed: boolean };

/** Neighbours with the same key share a row. An event with no key shares with none. */
export type RunKey = (position: EventPosition) => string | undefined;

/** Runs are counted for every frame, so a longer one takes several rows. */
const LONGEST_RUN = 5000;

const KEY_FIELDS = ["pattern", "severity", "program"] as const;

export const holds = ({ first, last }: EventRun, ref: EventRef): boolean =>
  compareEvents(first, ref) <= 0 && compareEvents(ref, last) <= 0;

/** Works out every event's pattern, as the log grows. */
export class PatternKeys extends Observable {
  readonly #fold: Fold<Coded[]>;
  readonly #unwatch: () => void;

  constructor(store: Store) {
    super();
    this.#fold = new Fold(store, {
      needs: { columns: columnsFor(KEY_FIELDS), probes: [] },
      partOf: (segment) => KEY_FIELDS.map((name) => coded(segment, name)),
      exchanged: () => {},
      progressed: () => this.changed(),
      failed: (error) => store.note(`Cannot fold the repeats: ${error.message}`),
    });
    this.#unwatch = store.watch(this.#fold);
  }

  /** Nothing until its segment has been worked through. */
  of({ segment, index }: EventPosition): string | undefined {
    const columns = this.#fold.parts.get(segment.id);
    return columns && index < columns[0].ids.length
      ? columns.map(({ ids, values }) => values[ids[index]]).join()
      : undefined;
  }

  close(): void {
    this.#unwatch();
    this.#fold.close();
  }
}

const originAt = ({ segment: { origins }, index }: EventPosition): string | undefined =>
  origins?.names[origins.ids[index]];

/** The runs of a selection from `from` on, itself included. */
function* runsFrom(selection: EventWalk, from: EventRef, backward: boolean, keyOf: RunKey): Generator<EventRun> {
  let [run, key, origin]: [EventRun?, string?, string?] = [];
  for (const position of selection.walk({ from, backward })) {
    const next = keyOf(position);
    if (run && next !== undefined && next === key && run.count < LONGEST_RUN) {
      run.isMixed ||= position.input !== run.ref.input || originAt(position) !== origin;
      run.count++;
      if (backward) run.ref = run.first = position;
      else run.last = position;
      continue;
    }
    if (run) yield run;
    [run, key, origin] = [
      { ref: position, first: position, last: position, count: 1, isMixed: false },
      next,
      originAt(position),
    ];
  }
  if (run) yield run;
}

/** The runs after one, or before it. */
export function* runsBeyond(
  selection: EventWalk,
  run: EventRun,
  backward: boolean,
  keyOf: RunKey,
): Generator<EventRun> {
  const edge = backward ? run.first : run.last;
  const apart: RunKey = (position) => (sameEvent(position, edge) ? undefined : keyOf(position));
  for (const other of runsFrom(selection, edge, backward, apart)) if (!sameEvent(other.ref, edge)) yield other;
}

/** The run that holds a selected event, and shows it. */
export function runAround(selection: EventWalk, ref: EventRef, keyOf: RunKey): EventRun {
  const position = positionOf(ref);
  if (!position || keyOf(position) === undefined) return { ref, first: ref, last: ref, count: 1, isMixed: false };
  const [[before], [after]] = [runsFrom(selection, ref, true, keyOf), runsFrom(selection, ref, false, keyOf)];
  const isMixed = before.isMixed || after.isMixed;
  return { ref, first: before.first, last: after.last, count: before.count + after.count - 1, isMixed };
}
