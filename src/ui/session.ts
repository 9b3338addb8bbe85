// Joins keys, state and the engine, and carries out whatever reaches beyond the screen.

import { readQueries, saveQuery } from "../store/state/query-history.ts";
import type { Store } from "../store/store.ts";
import { messageOf, UserError } from "../util/errors.ts";
import { printable } from "../util/printable.ts";
import { formatCount, plural } from "../util/units.ts";
import { outcomeOf } from "./control/outcome.ts";
import { contextRow, pause } from "./control/steps.ts";
import { commandLine, saveMatches, saveTable } from "./export.ts";
import { headlineOf } from "./model/findings.ts";
import { shownFields } from "./model/panes.ts";
import { Results } from "./model/results.ts";
import { Scene } from "./model/scene.ts";
import { isGrowing } from "./model/status.ts";
import type { Table } from "./model/table.ts";
import type { Effect, KeyOutcome } from "./state/actions.ts";
import { commandFor } from "./state/keymap.ts";
import { reduce } from "./state/reducer.ts";
import { initialState, type State, type StatusMessage } from "./state/state.ts";
import type { Key } from "./terminal/keys.ts";
import type { Size } from "./terminal/painter.ts";
import { textOf } from "./text/line.ts";

export type ExploreOptions = {
  store: Store;
  /** What the prompt starts with. */
  query: string;
  following: boolean;
  /** Opens the same inputs again, this time to follow them. */
  reopenFollowing?: () => Promise<Store>;
  /** The words of the command that opened these inputs, without a query. */
  command: string[];
};

/** What a session needs of the terminal. */
export type Display = {
  size(): Size;
  /** Something has changed. It is urgent if the user is waiting to see it. */
  changed(isUrgent: boolean): void;
  copy(text: string): void;
  quit(): void;
  suspend(): void;
  redraw(): void;
};

/** For this long a new query's first answer is worth waiting for, so that no frame or key meets an empty list. */
const FIRST_ANSWER_MS = 80;

export class Session {
  state: State;
  results: Results;
  readonly #options: ExploreOptions;
  readonly #display: Display;
  readonly #keys: Key[] = [];
  #reopen: ExploreOptions["reopenFollowing"];
  #wasLive: boolean;
  #hasHadKey = false;
  #analysis: Table["analysis"] | undefined;
  #waiting: NodeJS.Timeout | undefined;
  /** The user has pressed a key, and not yet seen all that comes of it. */
  #isAnswerPending = true;

  constructor(options: ExploreOptions, display: Display) {
    this.#options = options;
    this.#display = display;
    this.#reopen = options.reopenFollowing;
    this.#wasLive = options.following;
    this.state = initialState(
      options.query,
      options.following,
      readQueries((text) => options.store.note(text)),
    );
    this.results = this.#resultsFor(options.store);
  }

  scene(): Scene {
    this.#wasLive ||= isGrowing(this.results.store);
    this.results.setFacets(shownFields(this.results, this.state));
    return new Scene(this.results, this.state, this.#display.size(), this.#wasLive);
  }

  /** Whether the screen's answer to the query is still on its way. */
  get isBusy(): boolean {
    return !this.results.matches.settled || this.#analysis?.settled === false;
  }

  /** Puts the cursor on the headline's first evidence, unless the user has already chosen where to be. */
  openOnHeadline(): void {
    const cursor = headlineOf(this.results.diagnosis.value, false)?.root.example;
    if (!cursor || this.#hasHadKey || this.state.tailing || this.state.query !== "") return;
    this.#carryOut([{ type: "placeCursor", cursor, row: contextRow(this.scene()) }]);
    this.#display.changed(true);
  }

  press(key: Key): void {
    this.#hasHadKey = true;
    this.#keys.push(key);
    this.#handleKeys();
  }

  #resultsFor(store: Store): Results {
    const results = new Results(store, () => queueMicrotask(() => this.#resultsChanged()));
    results.setQuery(this.state.query);
    return results;
  }

  #resultsChanged(): void {
    if (this.#waiting && !this.isBusy) this.#stopWaiting();
    if (this.#waiting) return;
    const isAnswered = this.#isAnswerPending && !this.isBusy;
    if (isAnswered) this.#isAnswerPending = false;
    this.#display.changed(isAnswered);
  }

  #stopWaiting(): void {
    clearTimeout(this.#waiting);
    this.#waiting = undefined;
    this.#handleKeys();
  }

  #handleKeys(): void {
    for (let key = this.#keys[0]; key; key = this.#keys[0]) {
      const command = "paste" in key ? ({ type: "type", key } as const) : commandFor(key.name, this.state);
      // Typing need not wait, as it outdates the search.
      if (this.#waiting && command?.type !== "type") return;
      this.#keys.shift();
      if (command) this.#carryOut(outcomeOf(command, this.scene()));
    }
    if (!this.#waiting) this.#display.changed(true);
  }

  #carryOut(outcome: KeyOutcome): void {
    const { matches } = this.results;
    const analysis = this.#analysis;
    for (const step of outcome) {
      if (step.type === "effect") this.#perform(step);
      else this.state = reduce(this.state, step);
    }
    this.results.setQuery(this.state.query);
    // Making the scene starts whatever analysis it shows.
    this.#analysis = this.scene().table?.analysis;
    const hasNewWork = this.#analysis !== analysis || this.results.matches !== matches;
    if (!hasNewWork || !this.isBusy) return;
    this.#isAnswerPending = true;
    this.#waiting ??= setTimeout(() => this.#stopWaiting(), FIRST_ANSWER_MS);
  }

  #perform(effect: Effect): void {
    const { name } = effect;
    if (name === "save") void this.#save(effect.path);
    else if (name === "saveMark") this.#keep(() => this.results.setMark(effect.event, effect.note));
    else if (name === "saveQuery") this.#keep(() => saveQuery(effect.query, (text) => this.results.store.note(text)));
    else if (name === "follow") this.#follow();
    else if (name === "copy") this.#copyRow();
    else if (name === "copyCommand") {
      const line = commandLine(this.#options.command, this.scene().table?.command ?? [], this.results.query);
      this.#copy(line, line);
    } else this.#display[name]();
  }

  /** Work goes on even if it cannot be kept for another day. */
  #keep(write: () => void): void {
    try {
      write();
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      this.results.store.note(error.message);
    }
  }

  #copyRow(): void {
    const { event, tableRow } = this.scene();
    // A write's own record may hold a Secret's data.
    if (event && this.state.view !== "history") this.#copy(printable(this.results.read(event).text), "the event");
    else if (tableRow) this.#copy(tableRow.detail().map(textOf).join("\n"), "the row");
  }

  #copy(text: string, what: string): void {
    this.#display.copy(text);
    this.#say({ text: `Sent to the clipboard: ${what}` });
  }

  #follow(): void {
    const reopen = this.#reopen;
    if (this.scene().isLive || !reopen) {
      if (this.results.store.ended) this.#say({ text: "The input has ended: there is nothing more to follow." });
      else this.#carryOut([this.state.tailing ? pause(this.scene()) : { type: "tail" }]);
      return;
    }
    this.#reopen = undefined;
    this.#say({ text: "Opening the log again, to follow it…" });
    reopen().then(
      (store) => this.#adopt(store),
      (error) => {
        this.#reopen = reopen;
        this.#say({ text: messageOf(error), failed: true });
      },
    );
  }

  #adopt(store: Store): void {
    const { query, view, history, panesHidden, paneChoices, allExpanded, wrapping, folding, grouping, object } =
      this.state;
    this.results.close();
    this.results.store.close();
    this.#wasLive = true;
    this.#analysis = undefined;
    this.state = {
      ...initialState(query, true, history),
      view,
      panesHidden,
      paneChoices,
      allExpanded,
      wrapping,
      folding,
      grouping,
      object,
    };
    this.results = this.#resultsFor(store);
    this.#display.changed(true);
  }

  async #save(path: string): Promise<void> {
    const { table, isLive } = this.scene();
    this.#say({ text: `Saving to ${path}…` });
    try {
      if (table) {
        const isWhole = this.results.store.loaded && (table.analysis.settled || isLive);
        if (!isWhole) throw new UserError("the table is still being counted");
        await saveTable(table, path);
        this.#say({ text: `Saved ${plural(table.length, "row")} to ${path}` });
        return;
      }
      const { saved, missed } = await saveMatches(this.results.store, this.results.matches.query, path);
      const loss = missed ? `; ${formatCount(missed)} more were let go first, which a larger --keep prevents` : "";
      this.#say({ text: `Saved ${plural(saved, "event")} to ${path}${loss}`, failed: missed > 0 });
    } catch (error) {
      this.#say({ text: `Cannot save to ${path}: ${messageOf(error)}`, failed: true });
    }
  }

  #say(message: StatusMessage): void {
    this.state = reduce(this.state, { type: "say", message });
    this.#display.changed(true);
  }
}
