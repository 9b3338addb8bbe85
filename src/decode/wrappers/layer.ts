import type { Writer } from "../origin.ts";

/** What kaplore's own JSON Lines say of an event, besides its text. */
export type Saved = { input: string; program: string | null; host: string | null };

/** A line with one wrapper taken off. */
export type Layer = {
  wrapper: Wrapper;
  /** What was inside. From a JSON or CSV export, this may be several lines. */
  text: string;
  /** Lines are put together only if they have the same source. */
  source: string;
  time: string | undefined;
  /** The line goes on in the source's next one. */
  partial: boolean;
  /** Ordinary text can look like this too, so it is believed only once a record has been seen inside. */
  ambiguous: boolean;
  /** The text is exactly one event, whatever its lines look like. */
  isEvent?: boolean;
  /** It comes from a search engine, which orders rows by their time and not as they were written. */
  isSearchResult?: boolean;
  /** Orders lines that have the same time, or none: a count, or a finer time. */
  sequence?: number | string;
  /** How many spaces stand in for the wrapper on the later lines of this message. */
  indent?: number;
  /** Tells the user that the wrapper's tool left the line out. */
  loss?: string;
  saved?: Saved;
};

export type Wrapper = {
  unwrap(line: string): Layer | undefined;
  writerOf(source: string): Writer;
};

/** The record that every wrapper's sample holds. */
export const SAMPLE_RECORD = "I0304 10:15:02.123456       1 server.go:9] Serving";
