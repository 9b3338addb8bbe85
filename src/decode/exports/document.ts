// A JSON document that lists records. It may be any size, so it is only scanned for where each
// record begins and ends, and those are parsed one at a time.

import { isObject, type JsonObject, MAX_JSON_DEPTH } from "../../util/json.ts";
import { matchesAt } from "../../util/matching.ts";
import { oneLine, parseJson } from "../json.ts";
import { MAX_EVENT_BYTES } from "../limits.ts";
import { openRow } from "../wrappers/open-envelope.ts";
import { type ExportReader, type ExportSink, passAsText } from "./export.ts";
import { evidenceIn } from "./listing.ts";
import { LIST_KEY } from "./starts.ts";

const LIST_START = new RegExp(`${LIST_KEY}$`);
const ITEMS_START = /"items" ?: ?\[$/;
/** How much of what comes before a list is needed to know it. */
const CONTEXT_BYTES = 32;
const LINE_OF_JSON = /[\s"{}[\],]/y;
const STRUCTURE = /["{}[\]]/g;
const STRING_END = /["\\\n]/g;

/** Turns the shapes that hold no envelope as such into ones that do. */
function recordsIn(item: unknown): unknown[] {
  // CloudWatch Logs Insights
  if (Array.isArray(item) && item.every((cell) => typeof cell?.field === "string")) {
    return [Object.fromEntries(item.map(({ field, value }) => [field, value]))];
  }
  // Loki's query API
  if (isObject(item) && isObject(item.stream) && Array.isArray(item.values)) {
    return item.values.map((pair): JsonObject => ({ labels: item.stream, timestamp: pair?.[0], line: pair?.[1] }));
  }
  return [item];
}

export class DocumentReader implements ExportReader {
  private depth = 0;
  private inString = false;
  private escaped = false;
  private atLineStart = true;
  /** The depth inside the list of records, while the scan is in one. */
  private listDepth: number | undefined;
  private hasList = false;
  /** The record that is being scanned or, until a list is found, the whole document. */
  private kept = "";
  private keeping = true;
  private context = "";

  constructor(
    private readonly sink: ExportSink,
    private keptLine: number,
  ) {}

  read(text: string, line: number): string | undefined {
    if (this.atLineStart && !matchesAt(LINE_OF_JSON, text, 0)) return this.giveUp(text);
    this.atLineStart = text.endsWith("\n");
    let from = 0;
    for (let at = this.nextBracket(text, 0); at >= 0; at = this.nextBracket(text, at)) {
      if (text[at - 1] === "{" || text[at - 1] === "[") {
        if (++this.depth > MAX_JSON_DEPTH) return this.giveUp(text.slice(this.keeping ? from : at - 1));
        if (this.depth - 1 === this.listDepth) {
          from = at - 1;
          this.keeping = true;
          this.keptLine = line;
        } else if (this.listDepth === undefined && this.beginsList(text, at)) {
          this.listDepth = this.depth;
          this.hasList = true;
          this.keeping = false;
          this.kept = "";
        }
        continue;
      }
      this.depth--;
      if (this.depth === this.listDepth || (this.depth === 0 && !this.hasList)) this.pass(text.slice(from, at));
      else if (this.depth + 1 === this.listDepth) this.listDepth = undefined;
      if (this.depth <= 0) return text.slice(at);
    }
    if (this.keeping) this.kept += text.slice(from);
    if (this.listDepth === undefined) this.context = (this.context + text).slice(-CONTEXT_BYTES);
    return this.kept.length > MAX_EVENT_BYTES || (this.inString && this.atLineStart) ? this.giveUp("") : undefined;
  }

  flush(): void {}

  end(): void {
    passAsText(this.sink, this.kept, this.keptLine);
    this.kept = "";
  }

  /** The position after the next bracket that is outside strings, or -1. */
  private nextBracket(text: string, from: number): number {
    for (let at = from; at < text.length; ) {
      if (this.escaped) {
        this.escaped = false;
        at++;
        continue;
      }
      const pattern = this.inString ? STRING_END : STRUCTURE;
      if (!matchesAt(pattern, text, at)) break;
      at = pattern.lastIndex;
      if (text[at - 1] === '"') this.inString = !this.inString;
      else if (!this.inString) return at;
      else this.escaped = text[at - 1] === "\\";
    }
    return -1;
  }

  private beginsList(text: string, at: number): boolean {
    if (text[at - 1] !== "[" || this.depth > 3) return false;
    const before = this.context + text.slice(Math.max(0, at - CONTEXT_BYTES), at);
    return this.depth === 1 || LIST_START.test(before) || (this.depth === 2 && ITEMS_START.test(before));
  }

  private pass(ending: string): void {
    this.kept += ending;
    this.keeping = false;
    const item = parseJson(this.kept);
    if (item === undefined) this.end();
    this.kept = "";
    const isListed = this.listDepth !== undefined;
    for (const record of item === undefined ? [] : recordsIn(item)) {
      const evidence = evidenceIn(record, isListed);
      if (evidence) for (const layer of evidence) this.sink.layer(layer, this.keptLine, true);
      else if (isObject(record)) this.sink.layer(openRow(record), this.keptLine, isListed);
      else this.sink.text(oneLine(record), this.keptLine);
    }
  }

  /** This is not JSON after all, or not any more: what is left of it is text. */
  private giveUp(rest: string): string {
    this.end();
    return rest;
  }
}
