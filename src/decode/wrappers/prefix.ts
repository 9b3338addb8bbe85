// A prefix is text that a tool puts before each line. This reads lines by an entry of the table in prefixes.ts.
import type { Writer } from "../origin.ts";
import type { Layer, Wrapper } from "./layer.ts";

export type Prefix = {
  name: string;
  /** Takes off exactly one separating space, to keep indentation. */
  pattern: RegExp;
  /** The groups of the pattern that hold these. A fragment's `partial` group is `P`. */
  time?: number;
  sequence?: number;
  source?: number;
  partial?: number;
  /** Takes the source apart, with groups named as in `Writer`. */
  writer?: RegExp;
  /** Undoes what the wrapper did to the line itself. */
  restore?: (text: string) => string;
  /** What to tell the user, if the text stands in for a line that was left out. */
  lossOf?: (text: string) => string | undefined;
  isSearchResult?: true;
  /** A message's later lines have spaces in place of the prefix. */
  indents?: true;
  ambiguous?: true;
  /** A source that matches this is not ambiguous. */
  sureIf?: RegExp;
  sample: string;
};

export const ISO = String.raw`\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:[.,]\d{1,9})?(?:Z|[+-]\d\d:?\d\d)?`;

/** A line that is empty inside may have lost its separating space to an editor. */
export const before = (pattern: string): RegExp => new RegExp(`^${pattern}(?: |$)`);

export function prefixWrapper(prefix: Omit<Prefix, "name" | "sample">): Wrapper {
  const {
    pattern,
    time,
    sequence,
    source,
    partial,
    writer,
    restore,
    ambiguous = false,
    sureIf,
    lossOf,
    isSearchResult,
    indents,
  } = prefix;
  const wrapper: Wrapper = {
    unwrap(line): Layer | undefined {
      const match = pattern.exec(line);
      if (!match) return undefined;
      const text = line.slice(match[0].length);
      return {
        wrapper,
        text: restore ? restore(text) : text,
        source: source ? match[source] : "",
        time: time ? match[time] : undefined,
        partial: partial !== undefined && match[partial] === "P",
        ambiguous: ambiguous && !(source && sureIf?.test(match[source])),
        isSearchResult,
        sequence: sequence && match[sequence],
        indent: indents && match[0].length,
        loss: lossOf?.(text),
      };
    },
    writerOf: (name): Writer => writer?.exec(name)?.groups ?? {},
  };
  return wrapper;
}

const INDENT = /^(?: {0,8}[*-] |[ \t]{1,64}|(?:> ?){1,4})/;

/** Indentation, a bullet or quoting from a paste. Only as much as a record's first line has is taken off the others. */
export function indentWrapper(line: string): Wrapper | undefined {
  const indent = INDENT.exec(line)?.[0];
  if (indent === undefined) return undefined;
  const wrapper: Wrapper = {
    unwrap(next): Layer | undefined {
      if (!next.startsWith(indent) && next !== indent.trimEnd()) return undefined;
      return { wrapper, text: next.slice(indent.length), source: "", time: undefined, partial: false, ambiguous: true };
    },
    writerOf: (): Writer => ({}),
  };
  return wrapper;
}
