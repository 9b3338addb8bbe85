// Moves about an engine's range a part at a time. Each part is a store of its own, and only one is kept.
import type {
  EngineOverview,
  EngineSummary,
  PartRequest,
  ServerChoice,
  SummaryRequest,
} from "../sources/engine/overview.ts";
import type { TimeRange } from "../util/time.ts";
import type { Store } from "./store.ts";

export type PartChoice = Omit<PartRequest, "bytes">;

/** Opens the same inputs again, for another part. */
export type OpenPart = (part: PartChoice) => Promise<Store>;

const overviewOf = ({ inputs }: Store): EngineOverview | undefined =>
  inputs.length === 1 ? inputs[0].source.overview : undefined;

export class EngineBrowser {
  /** All that the command line asked for. */
  readonly range: TimeRange;
  readonly #open: OpenPart;
  #store: Store;
  #overview: EngineOverview;
  #server: ServerChoice = {};
  #moves = 0;

  /** Nothing, unless the store's only input is an engine that gives an overview. */
  static of(store: Store, open: OpenPart): EngineBrowser | undefined {
    const overview = overviewOf(store);
    return overview && new EngineBrowser(store, overview, open);
  }

  private constructor(store: Store, overview: EngineOverview, open: OpenPart) {
    this.range = overview.range;
    this.#store = store;
    this.#overview = overview;
    this.#open = open;
  }

  /** The part of the range that the store has, or is loading. */
  get fetched(): TimeRange {
    return this.#overview.fetched;
  }

  get server(): ServerChoice {
    return this.#server;
  }

  get hasEarlier(): boolean {
    return this.fetched.start > this.range.start;
  }

  get hasLater(): boolean {
    return this.fetched.end < this.range.end;
  }

  /** Over the whole range and every server, unless the request names less. */
  summarise(request: SummaryRequest): Promise<EngineSummary> {
    return this.#overview.summarise({ range: this.range, ...request });
  }

  /** The part that begins at this time. */
  goTo(time: number, server = this.#server): Promise<Store | undefined> {
    return this.#move({ range: { start: Math.floor(time), end: this.range.end }, from: "start", server });
  }

  /** The part of one server that ends where this part does. `{}` is every server. */
  chooseServer(server: ServerChoice): Promise<Store | undefined> {
    return this.#move({ range: { start: this.range.start, end: this.fetched.end }, from: "end", server });
  }

  async earlier(): Promise<Store | undefined> {
    const range = { start: this.range.start, end: this.fetched.start - 1 };
    return this.hasEarlier ? this.#move({ range, from: "end", server: this.#server }) : undefined;
  }

  async later(): Promise<Store | undefined> {
    return this.hasLater ? this.goTo(this.fetched.end + 1) : undefined;
  }

  /** Gives the new store and closes the old, or nothing if a later move has overtaken this. A failure changes nothing. */
  async #move(part: PartChoice & { server: ServerChoice }): Promise<Store | undefined> {
    const move = ++this.#moves;
    const store = await this.#open(part);
    const overview = overviewOf(store);
    if (move !== this.#moves || !overview) return void store.close();
    this.#store.close();
    [this.#store, this.#overview, this.#server] = [store, overview, part.server];
    return store;
  }
}
