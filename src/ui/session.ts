// Joins keys, state and the engine, and carries out whatever reaches beyond the screen.

import { EngineBrowser, type PartChoice } from "../store/engine-browser.ts";
import { readQueries, saveQuery } from "../store/state/query-history.ts";
import type { Store } from "../store/store.ts";
import { messageOf, UserError } from "../util/errors.ts";
import { outcomeOf } from "./control/outcome.ts";
import { contextRow, pause } from "./control/steps.ts";
import { type Copy, commandToCopy, rowToCopy, save } from "./export.ts";
import { EngineRange } from "./model/engine.ts";
import { headlineOf } from "./model/findings.ts";
import { shownFields } from "./model/panes.ts";
import { Results } from "./model/results.ts";
import { Scene } from "./model/scene.ts";
import { isGrowing } from "./model/status.ts";
import type { Table } from "./model/table.ts";
import type { Effect, KeyOutcome, PartMove } from "./state/actions.ts";
import { commandFor } from "./state/keymap.ts";
import { reduce } from "./state/reducer.ts";
import { carriedOver, initialState, type State, type StatusMessage } from "./state/state.ts";
import type { Key } from "./terminal/keys.ts";
import type { Size } from "./terminal/painter.ts";

export type ExploreOptions = {
  store: Store;
  /** What the prompt starts with. */
  query: string;
  following: boolean;
  /** Opens the same inputs again: to follow them, or for another part of a log engine's range. A pipe has none. */
  reopen?: (follow: boolean, part?: PartChoice) => Promise<Store>;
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
/** A letter that is typed shows after this long all the same. */
const ECHO_MS = 20;

export class Session {
  state: State;
  results: Results;
  readonly #options: ExploreOptions;
  readonly #display: Display;
  readonly #keys: Key[] = [];
  /** The inputs were opened to be followed. */
  #isFollowing: boolean;
  #wasLive: boolean;
  #hasHadKey = false;
  #analysis: Table["analysis"] | undefined;
  #waiting: NodeJS.Timeout | undefined;
  #echo: NodeJS.Timeout | undefined;
  /** The user has pressed a key, and not yet seen all that comes of it. */
  #isAnswerPending = true;

  constructor(options: ExploreOptions, display: Display) {
    this.#options = options;
    this.#display = display;
    this.#isFollowing = this.#wasLive = options.following;
    this.state = initialState(
      options.query,
      options.following,
      readQueries((text) => options.store.note(text)),
    );
    this.results = this.#resultsFor(options.store, this.#engineOf(options.store));
    if (this.results.engine?.isPartial && !options.following) this.state = { ...this.state, view: "engine" };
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

  /** Puts the cursor on the headline's first evidence, if that is known by the deadline and no key has come. */
  async openOnHeadline(deadline: Promise<unknown>): Promise<void> {
    const { store, diagnosis } = this.results;
    const late = deadline.then(() => false);
    const diagnosed = diagnosis.until(() => store.loaded && diagnosis.settled).then(() => true);
    const isInTime = await Promise.race([late, diagnosed]);
    const cursor = isInTime && headlineOf(diagnosis.value, false)?.root.example;
    if (!cursor || this.#hasHadKey || this.state.tailing || this.state.query !== "") return;
    this.#carryOut([{ type: "placeCursor", cursor, row: contextRow(this.scene()) }]);
    this.#display.changed(true);
  }

  press(key: Key): void {
    this.#hasHadKey = true;
    this.#keys.push(key);
    this.#handleKeys();
  }

  #engineOf(store: Store): EngineRange | undefined {
    const { reopen } = this.#options;
    const browser = reopen && EngineBrowser.of(store, (part) => reopen(this.#isFollowing, part));
    return browser && new EngineRange(browser, () => this.#display.changed(true));
  }

  #resultsFor(store: Store, engine: EngineRange | undefined): Results {
    const results = new Results(store, () => queueMicrotask(() => this.#resultsChanged()), engine);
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

  #echoSoon(): void {
    this.#echo ??= setTimeout(() => {
      this.#echo = undefined;
      if (this.#waiting) this.#display.changed(true);
    }, ECHO_MS);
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
      if (this.#waiting && command?.type === "type") this.#echoSoon();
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
    if (name === "save") void save(this.scene(), effect.path, (message) => this.#say(message));
    else if (name === "saveMark") this.#keep(() => this.results.setMark(effect.event, effect.note));
    else if (name === "saveQuery") this.#keep(() => saveQuery(effect.query, (text) => this.results.store.note(text)));
    else if (name === "follow") this.#follow();
    else if (name === "fetch") this.#fetch(effect.to);
    else if (name === "copy") this.#copy(rowToCopy(this.scene()));
    else if (name === "copyCommand") this.#copy(commandToCopy(this.scene(), this.#options.command));
    else this.#display[name]();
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

  #copy(copy: Copy | undefined): void {
    if (!copy) return;
    this.#display.copy(copy.text);
    this.#say({ text: `Sent to the clipboard: ${copy.what}` });
  }

  #follow(): void {
    const { reopen } = this.#options;
    if (this.scene().isLive || this.#isFollowing || !reopen) {
      if (this.results.store.ended) this.#say({ text: "The input has ended: there is nothing more to follow." });
      else this.#carryOut([this.state.tailing ? pause(this.scene()) : { type: "tail" }]);
      return;
    }
    this.#isFollowing = true;
    this.#say({ text: "Opening the log again, to follow it…" });
    reopen(true).then(
      (store) => this.#adopt(store, this.#engineOf(store), { isLive: true, tailing: true }),
      (error) => {
        this.#isFollowing = false;
        this.#say({ text: messageOf(error), failed: true });
      },
    );
  }

  /** The cursor lands at the end of the new part that is nearer to where it was. */
  #fetch(to: PartMove): void {
    const { engine } = this.results;
    const tailing = typeof to === "string" ? to === "earlier" : to.time === undefined;
    engine?.move(to).then(
      (store) => (store ? this.#adopt(store, engine, { isLive: false, tailing }) : this.#display.changed(true)),
      (error) => this.#say({ text: messageOf(error), failed: true }),
    );
  }

  #adopt(
    store: Store,
    engine: EngineRange | undefined,
    { isLive, tailing }: Record<"isLive" | "tailing", boolean>,
  ): void {
    this.results.close();
    this.results.store.close();
    this.#wasLive = isLive;
    this.#analysis = undefined;
    this.state = carriedOver(this.state, tailing);
    this.results = this.#resultsFor(store, engine);
    this.#display.changed(true);
  }

  #say(message: StatusMessage): void {
    this.state = reduce(this.state, { type: "say", message });
    this.#display.changed(true);
  }
}
