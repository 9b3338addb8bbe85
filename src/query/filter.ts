// A query made ready to run on segments.
import { allZero, type Coded, type ColumnName } from "../store/columns.ts";
import type { Needs } from "../store/job.ts";
import { isHit, type Probe } from "../store/probe.ts";
import { type CodedField, coded, hitsOf, numeric, type Segment, timingOf } from "../store/segment.ts";
import { fieldTest, type ValueTest } from "./field-test.ts";
import type { Comparison, Field, Query, Term } from "./grammar.ts";
import type { Moment } from "./moment.ts";
import { bytesPattern } from "./text-pattern.ts";

export type Correction = { typed: string; found: string[] };

/** What a query means only for a given log. */
export type Meanings = { corrections: readonly Correction[]; resolve(moment: Moment): number };

/** Sets `mark` in the byte of each event that fails. */
type Check = { needs: Partial<Needs>; run(segment: Segment, failures: Uint8Array, mark: number): void };

/** The mark of any term that belongs to no facet. Facet `n` has bit `n`. */
const OTHER = 0x80;
/** Times are kept to the microsecond, in doubles. */
const HALF_MICROSECOND = 0.0005;

export const columnsFor = (fields: readonly CodedField[]): ColumnName[] =>
  fields.filter((field) => field !== "input" && field !== "origin");

function markWhere({ ids }: Coded, marks: number[], failures: Uint8Array): void {
  for (let index = 0, { length } = failures; index < length; index++) failures[index] |= marks[ids[index]];
}

function codedCheck(field: CodedField, test: ValueTest, negated: boolean): Check {
  return {
    needs: { columns: columnsFor([field]) },
    run(segment, failures, mark): void {
      const column = coded(segment, field);
      const marks = column.values.map((value) => (test(value) === negated ? mark : 0));
      if (marks.includes(mark)) markWhere(column, marks, failures);
    },
  };
}

function probeCheck(probe: Probe, negated: boolean): Check {
  return {
    needs: { probes: [probe] },
    run(segment, failures, mark): void {
      const hits = hitsOf(segment, probe);
      const failing = Number(negated);
      if (hits.length) {
        for (let index = 0; index < failures.length; index++)
          if (isHit(hits, index) === failing) failures[index] |= mark;
      } else if (!negated) failures.fill(mark);
    },
  };
}

/** An event with no number is in no range. */
function markOutside(
  numbers: ArrayLike<number>,
  low: number,
  high: number,
  negated: boolean,
  failures: Uint8Array,
): void {
  for (let index = 0; index < numbers.length; index++) {
    if ((numbers[index] >= low && numbers[index] <= high) === negated) failures[index] |= OTHER;
  }
  if (!numbers.length && !negated) failures.fill(OTHER);
}

function tookCheck(comparison: Comparison, ms: number, negated: boolean): Check {
  // Durations are kept as single-precision numbers, so the bound has to be one too.
  const bound = Math.fround(ms);
  const nudge = comparison.includes("=") ? 0 : Math.max(bound * 2 ** -30, Number.MIN_VALUE);
  const low = comparison[0] === "<" ? Number.NEGATIVE_INFINITY : bound + nudge;
  const high = comparison[0] === ">" ? Number.POSITIVE_INFINITY : bound - nudge;
  return {
    needs: { columns: ["duration"] },
    run: (segment, failures) => markOutside(numeric(segment, "duration"), low, high, negated, failures),
  };
}

function boundCheck(kind: "since" | "until", time: number, negated: boolean): Check {
  const low = kind === "since" ? time - HALF_MICROSECOND : Number.NEGATIVE_INFINITY;
  const high = kind === "until" ? time + HALF_MICROSECOND : Number.POSITIVE_INFINITY;
  return { needs: {}, run: (segment, failures) => markOutside(timingOf(segment).times, low, high, negated, failures) };
}

function duringCheck(moment: number, negated: boolean): Check {
  return {
    needs: { columns: ["duration"] },
    run(segment, failures, mark): void {
      const { times } = timingOf(segment);
      const durations = numeric(segment, "duration");
      for (let index = 0; index < failures.length; index++) {
        const ahead = times[index] - moment;
        const isInFlight = index < durations.length && ahead >= -HALF_MICROSECOND && ahead <= durations[index];
        if (isInFlight === negated) failures[index] |= mark;
      }
    },
  };
}

export const textProbe = (texts: readonly string[]): Probe => ({ kind: "text", source: bytesPattern(texts) });

/** Nearly every request has an id of its own, so a column of them would weigh as much as the log. */
function auditProbe(ids: readonly string[]): Probe {
  const values = ids.map((id) =>
    id
      .split("*")
      .map((piece) => bytesPattern([piece]))
      .join('[^\\s",]*'),
  );
  return {
    kind: "text",
    source: `audit-?(?:id|ID)\\\\?"?[=:] ?\\\\?"?(?=[^\\s",\\\\])(?:${values.join("|")})(?![\\w-])`,
  };
}

/** The word as typed still counts, as a live log may yet have it. */
export const spellingsOf = (word: string, corrections: readonly Correction[]): string[] => [
  word,
  ...(corrections.find(({ typed }) => typed === word)?.found ?? []),
];

function checkFor(term: Term, { corrections, resolve }: Meanings): Check {
  const { negated } = term;
  switch (term.kind) {
    case "text":
      return probeCheck(textProbe([term.text]), negated);
    case "fuzzy":
      return probeCheck(textProbe(spellingsOf(term.text, corrections)), negated);
    case "regex":
      return probeCheck({ kind: "regex", source: term.source, flags: term.flags }, negated);
    case "pair": {
      // JSON logging splits `namespace/name` in two, so only one piece of the value is sure to be in the text.
      const [piece] = term.value.split(/[^\w.-]/).sort((a, b) => b.length - a.length);
      return probeCheck(
        { kind: "pair", source: bytesPattern([piece || term.key]), key: term.key, value: term.value },
        negated,
      );
    }
    case "field":
      if (term.field === "audit") return probeCheck(auditProbe(term.values), negated);
      return codedCheck(term.field, fieldTest(term.field, term.values), negated);
    case "is":
      return codedCheck("kind", (kind) => term.values.some((wanted) => kind?.includes(wanted)), negated);
    case "took":
      return tookCheck(term.comparison, term.ms, negated);
    case "during":
      return duringCheck(resolve(term.moment), negated);
    default:
      return boundCheck(term.kind, resolve(term.moment), negated);
  }
}

export class Filter {
  readonly needs: Needs;
  /** Every mark that one of its terms can leave. */
  readonly marks: number;
  readonly facets: readonly Field[];
  readonly #checks: (Check & { mark: number })[];

  /** A facet's terms leave a mark of their own, so that its pane can count as if they were not there. */
  constructor(query: Query, meanings: Meanings, facets: readonly Field[] = []) {
    this.facets = facets;
    this.#checks = query.terms.map((term) => {
      const facet = term.kind === "field" ? facets.indexOf(term.field) : -1;
      return { ...checkFor(term, meanings), mark: facet < 0 ? OTHER : 1 << facet };
    });
    this.marks = this.#checks.reduce((marks, { mark }) => marks | mark, 0);
    this.needs = {
      columns: [...new Set(this.#checks.flatMap(({ needs }) => needs.columns ?? []))],
      probes: this.#checks.flatMap(({ needs }) => needs.probes ?? []),
    };
  }

  /** It has no terms but those of its facets. */
  get isOnFacets(): boolean {
    return !(this.marks & OTHER);
  }

  /** A byte for each event, which is 0 if it matches. The segment must have what `needs` lists. */
  failuresIn(segment: Segment): Uint8Array {
    if (!this.#checks.length) return allZero(segment.count);
    const failures = new Uint8Array(segment.count);
    for (const { run, mark } of this.#checks) run(segment, failures, mark);
    return failures;
  }
}

/** What a query needs from the text, so that it can be worked out while the log loads. */
export const needsOf = (query: Query): Needs => new Filter(query, { corrections: [], resolve: () => 0 }).needs;

export const nextMatch = (failures: Uint8Array, index: number, step: number): number =>
  failures[index] === 0 ? index : step > 0 ? failures.indexOf(0, index) : failures.lastIndexOf(0, index);
