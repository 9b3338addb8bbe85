// An event as users see it: `-o json` prints exactly this.

import type { Format, Severity } from "../decode/format.ts";
import type { JsonObject } from "../util/json.ts";

export type Request = {
  verb: string;
  resource?: string;
  subresource?: string;
  name?: string;
  url: string;
  client?: string;
  userAgent?: string;
  user?: string;
  code?: number;
  auditId?: string;
  durationMs?: number;
};

/** As the record has it: the URL is not yet taken apart, and `GET` may be a list or a watch. */
export type LoggedRequest = Readonly<Omit<Request, "resource" | "subresource" | "name">>;

export type TraceItem = {
  kind: "span" | "step";
  name: string;
  /** When the item really began, written like the event's `time`. */
  start: string;
  /** The same moment, counted from the start of the trace. */
  offsetMs: number;
  durationMs: number;
  /** The log gives no end for a span, so its length is worked out from what surrounds it. */
  estimated?: true;
  fields: JsonObject;
  children?: TraceItem[];
};

export type Trace = {
  id: string;
  name: string;
  start: string;
  durationMs: number;
  /** Time that no step or span covers: the server prints only the slower ones. */
  unaccountedMs: number;
  fields: JsonObject;
  children: TraceItem[];
};

export type LogEvent = {
  /** The log's own clock, `2026-02-26T04:19:39.878517`, with an offset where the zone is known. */
  time: string | null;
  severity: Severity;
  component: string | null;
  namespace: string | null;
  source: string | null;
  format: Format;
  /** Without the header. For a structured record, the message alone: its pairs are in `fields`. */
  message: string;
  fields: JsonObject;
  /** The instance that wrote it, as far as the log and its name tell. */
  program: string | null;
  host: string | null;
  input: string;
  /** The pod, or host and unit, that a wrapper names. */
  origin?: string;
  /** The rotated file in which `line` is counted. */
  file?: string;
  line: number;
  request?: Request;
  trace?: Trace;
};
