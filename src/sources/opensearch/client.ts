// Searches of one index. The engine answers 200 for many a short answer, so each is checked here.
import { randomUUID } from "node:crypto";
import { UserError } from "../../util/errors.ts";
import { asObject, type JsonObject } from "../../util/json.ts";
import { PassingFailure, type Patience } from "../engine/backoff.ts";
import type { Address } from "./address.ts";
import { reasonIn, type Server } from "./http.ts";

export type Hit = { _index: string; _id: string; _source?: JsonObject; sort: [number] };

export type AggregationBucket = { key: string | number; doc_count: number } & Aggregations;
export type Aggregations = { [name: string]: { doc_count: number; buckets: AggregationBucket[] } & Aggregations };

export type SearchAnswer = { hits: Hit[]; total: number; aggregations: Aggregations; scrollId?: string; bytes: number };

type RawAnswer = {
  timed_out?: boolean;
  _shards?: { total: number; successful: number; failures?: unknown[] };
  _clusters?: { total: number; successful: number };
  _scroll_id?: string;
  hits?: { hits?: Hit[]; total?: { value: number } };
  aggregations?: Aggregations;
};

const SCROLL_LIFE = "5m";

export class Client {
  readonly name: string;
  readonly #server: Server;
  readonly #index: string;
  readonly #patience: Patience;
  /** Copies of a shard take in new lines at different moments, so one reader keeps to the same copies. */
  readonly #preference: string;

  constructor(
    server: Server,
    { name, index }: Pick<Address, "name" | "index">,
    patience: Patience,
    preference: string = randomUUID(),
  ) {
    this.name = name;
    this.#server = server;
    this.#index = index;
    this.#patience = patience;
    this.#preference = preference;
  }

  /** The same index, with another signal or other retries. */
  with(patience: Patience): Client {
    return new Client(this.#server, { name: this.name, index: this.#index }, patience, this.#preference);
  }

  /** `path` is below the index. */
  get(path: string, parameters: Record<string, string> = {}): Promise<JsonObject> {
    return this.#server.call({ path: this.#pathOf(path, parameters), read: (answer) => answer }, this.#patience);
  }

  search(body: object, parameters: Record<string, string> = {}): Promise<SearchAnswer> {
    const all = { allow_partial_search_results: "false", preference: this.#preference, ...parameters };
    return this.#post(this.#pathOf("_search", all), body, this.#patience);
  }

  async count(query: object): Promise<number> {
    return (await this.search({ query, size: 0, track_total_hits: true })).total;
  }

  /** Every hit, in no order. */
  async scroll(body: object): Promise<Hit[]> {
    let page = await this.search({ ...body, sort: ["_doc"], track_total_hits: true }, { scroll: SCROLL_LIFE });
    const { total, hits } = page;
    // Asking again could skip a page that was sent and lost.
    const once = { ...this.#patience, retries: 0 };
    while (page.hits.length > 0 && hits.length < total) {
      page = await this.#post("_search/scroll", { scroll: SCROLL_LIFE, scroll_id: page.scrollId }, once);
      hits.push(...page.hits);
    }
    const clear = { method: "DELETE", path: "_search/scroll", body: { scroll_id: page.scrollId }, read: asObject };
    // It also expires by itself.
    await this.#server.call(clear, once).catch(() => {});
    return hits;
  }

  #pathOf(path: string, parameters: Record<string, string>): string {
    return `${this.#index}/${path}?${new URLSearchParams({ allow_no_indices: "false", ...parameters })}`;
  }

  #post(path: string, body: object, patience: Patience): Promise<SearchAnswer> {
    return this.#server.call({ method: "POST", path, body, read: (raw, bytes) => this.#whole(raw, bytes) }, patience);
  }

  #whole(answer: RawAnswer, bytes: number): SearchAnswer {
    const { _shards: shards, _clusters: clusters, hits, aggregations = {} } = answer;
    if (!hits) throw new UserError(`${this.name} does not answer as OpenSearch does`);
    if (answer.timed_out) throw new PassingFailure(`${this.name}: the search timed out in the engine`);
    for (const [parts, noun] of [
      [shards, "shards"],
      [clusters, "remote clusters"],
    ] as const) {
      if (!parts || parts.successful >= parts.total) continue;
      const reason = reasonIn(shards?.failures?.[0]);
      const short = `${this.name}: only ${parts.successful} of ${parts.total} ${noun} answered`;
      throw new PassingFailure(reason ? `${short}: ${reason}` : short);
    }
    return { hits: hits.hits ?? [], total: hits.total?.value ?? 0, aggregations, scrollId: answer._scroll_id, bytes };
  }
}
