// Findings as JSON, for `report` and `diff`.
import { readMessage } from "../analysis/findings/control-plane.ts";
import type { Finding } from "../analysis/findings/finding.ts";
import { readEvent } from "../store/read-event.ts";
import type { Store } from "../store/store.ts";
import { isObject } from "../util/json.ts";
import { safeJson } from "../util/printable.ts";
import { Recent } from "../util/recent.ts";
import { withoutSecrets } from "../util/secrets.ts";

const MAX_EVIDENCE_LENGTH = 400;

/** The first line of the event that shows a finding best. An audit record is summed up, as it may hold a Secret. */
export function evidenceOf({ example }: Finding): string | undefined {
  if (!example) return undefined;
  const { text, event } = readEvent(example);
  const summary = (): string => [event.time, event.request?.user, readMessage(example)].filter(Boolean).join(" ");
  const line =
    event.format === "audit" ? summary() : withoutSecrets(text.split("\n", 1)[0].slice(0, 10 * MAX_EVIDENCE_LENGTH));
  return line.length > MAX_EVIDENCE_LENGTH ? `${line.slice(0, MAX_EVIDENCE_LENGTH)}…` : line;
}

/** A log with no times has its findings at 0. */
export const timeJson = (time: number, store: Store): string | null => (time > 0 ? store.formatTime(time) : null);

/** There can be very many, so they are written straight as text, and only when their turn comes. */
class EpisodesJson {
  readonly #episodes: Finding["episodes"];
  readonly #store: Store;

  constructor(episodes: Finding["episodes"], store: Store) {
    this.#episodes = episodes;
    this.#store = store;
  }

  *pieces(): Generator<string> {
    const quotedTime = (time: number): string => {
      const text = timeJson(time, this.#store);
      return text ? `"${text}"` : "null";
    };
    let opening = "[";
    for (const { start, end, count } of this.#episodes) {
      const from = quotedTime(start);
      yield `${opening}{"start":${from},"end":${end === start ? from : quotedTime(end)},"count":${count}}`;
      opening = ",";
    }
    yield this.#episodes.length ? "]" : "[]";
  }

  toJSON(): unknown {
    return JSON.parse([...this.pieces()].join(""));
  }
}

export function findingJson(finding: Finding, store: Store): object {
  const { example: _, ...rest } = finding;
  return { ...rest, episodes: new EpisodesJson(finding.episodes, store), evidence: evidenceOf(finding) };
}

/** Most texts of a long timeline are those of many other entries. */
const masked = new Recent<string>();

const written = (value: unknown): string =>
  safeJson(JSON.stringify(value, (_, each) => (typeof each === "string" ? masked.get(each, withoutSecrets) : each)));

function* piecesOf(value: unknown, isWhole = false): Generator<string> {
  if (value instanceof EpisodesJson) yield* value.pieces();
  else if (Array.isArray(value) && value.length) {
    for (const [at, item] of value.entries()) {
      yield at ? "," : "[";
      yield* piecesOf(item);
    }
    yield "]";
  } else if (isObject(value) && (isWhole || value.episodes instanceof EpisodesJson)) {
    const members = Object.entries(value).filter(([, member]) => member !== undefined);
    for (const [at, [key, member]] of members.entries()) {
      yield `${at ? "," : "{"}${JSON.stringify(key)}:`;
      yield* piecesOf(member);
    }
    yield "}";
  } else yield written(value);
}

const PIECE_LENGTH = 64 * 1024;

/** One line of JSON with its secrets masked, in pieces of a size that is good to write. */
export function* jsonPieces(result: object): Generator<string> {
  let text = "";
  for (const piece of piecesOf(result, true)) {
    text += piece;
    if (text.length < PIECE_LENGTH) continue;
    yield text;
    text = "";
  }
  yield `${text}\n`;
}
