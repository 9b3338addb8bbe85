import type { Writer } from "../origin.ts";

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
};

export type Wrapper = {
  unwrap(line: string): Layer | undefined;
  writerOf(source: string): Writer;
};

/** The record that every wrapper's sample holds. */
export const SAMPLE_RECORD = "I0304 10:15:02.123456       1 server.go:9] Serving";
