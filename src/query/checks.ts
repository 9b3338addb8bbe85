// What each kind of term does to a segment.
import type { Coded } from "../store/columns.ts";
import type { Needs } from "../store/jobs/index-job.ts";
import type { Probe } from "../store/jobs/probe.ts";
import { type CodedField, coded, columnsFor, numeric } from "../store/read-column.ts";
import { hitsOf, type Segment, timingOf } from "../store/segment.ts";
import { fieldTest, type ValueTest } from "./field-test.ts";
import type { Comparison, Field, Term } from "./grammar.ts";
import type { Moment } from "./moment.ts";
import { bytesPattern } from "./text-pattern.ts";

export type Correction = { typed: string; found: string[] };

/** What a query means only for a given log. */
export type Meanings = { corrections: readonly Correction[]; resolve(moment: Moment): number };

/** Sets `mark` in the byte of each event that fails. */
export type Check = { needs: Partial<Needs>; mark: number; run(segment: Segment, failures: Uint8Array): void };

/** The mark of any term that belongs to no facet. Facet `n` has bit `n`. */
export const OTHER = 0x80;
/** Times are kept to the microsecond, in doubles. */
const HALF_MICROSECOND = 0.0005;

function markWhere({ ids }: Coded, marks: Uint8Array, failures: Uint8Array): void {
  for (let index = 0, { length } = failures; index < length; index++) failures[index] |= marks[ids[index]];
}

function codedCheck(field: CodedField, test: ValueTest, negated: boolean, mark = OTHER): Check {
  let marks = new Uint8Array(0);
  return {
    needs: { columns: columnsFor([field]) },
    mark,
    run(segment, failures): void {
      const column = coded(segment, field);
      const { values } = column;
      if (marks.length < values.length) marks = new Uint8Array(2 * values.length);
      for (let id = 0; id < values.length; id++) marks[id] = test(values[id]) === negated ? mark : 0;
      markWhere(column, marks, failures);
    },
  };
}

/** For each four bits of hits, the marks of the four events, of which those without a hit fail. */
const MISSES = new Uint32Array(
  Uint8Array.from({ length: 64 }, (_, at) => (((at >> 2) >> (at & 3)) & 1 ? 0 : OTHER)).buffer,
);

function probeCheck(probe: Probe, negated: boolean): Check {
  return {
    needs: { probes: [probe] },
    mark: OTHER,
    run(segment, failures): void {
      const hits = hitsOf(segment, probe);
      if (!hits.length && !negated) failures.fill(OTHER);
      const flip = negated ? 0xff : 0;
      const fours = new Uint32Array(failures.buffer, 0, 2 * hits.length);
      for (let at = 0; at < hits.length; at++) {
        fours[2 * at] |= MISSES[(hits[at] ^ flip) & 15];
        fours[2 * at + 1] |= MISSES[(hits[at] ^ flip) >> 4];
      }
    },
  };
}

/** An event with no duration passes no test. */
function durationCheck(testFor: (segment: Segment) => (ms: number, index: number) => boolean, negated: boolean): Check {
  return {
    needs: { columns: ["duration"] },
    mark: OTHER,
    run(segment, failures): void {
      const { indexes, numbers } = numeric(segment, "duration");
      const passes = testFor(segment);
      for (let index = 0, at = 0; index < failures.length; index++) {
        const isPassed = at < indexes.length && indexes[at] === index && passes(numbers[at++], index);
        if (isPassed === negated) failures[index] |= OTHER;
      }
    },
  };
}

function tookCheck(comparison: Comparison, ms: number, negated: boolean): Check {
  // Durations are kept as single-precision numbers, so the bound has to be one too.
  const bound = Math.fround(ms);
  const isAbove = comparison[0] === ">";
  const mayEqual = comparison.includes("=");
  return durationCheck(() => (took) => (took === bound ? mayEqual : isAbove ? took > bound : took < bound), negated);
}

function boundCheck(kind: "since" | "until", time: number, negated: boolean): Check {
  const low = kind === "since" ? time - HALF_MICROSECOND : Number.NEGATIVE_INFINITY;
  const high = kind === "until" ? time + HALF_MICROSECOND : Number.POSITIVE_INFINITY;
  return {
    needs: {},
    mark: OTHER,
    run(segment, failures): void {
      const { times } = timingOf(segment);
      for (let index = 0; index < times.length; index++) {
        if ((times[index] >= low && times[index] <= high) === negated) failures[index] |= OTHER;
      }
    },
  };
}

const duringCheck = (moment: number, negated: boolean): Check =>
  durationCheck((segment) => {
    const { times } = timingOf(segment);
    return (took, index) => times[index] - moment >= -HALF_MICROSECOND && times[index] - moment <= took;
  }, negated);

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

const markOf = (field: Field, facets: readonly Field[]): number =>
  facets.includes(field) ? 1 << facets.indexOf(field) : OTHER;

export function checkFor(term: Term, { corrections, resolve }: Meanings, facets: readonly Field[]): Check {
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
      return codedCheck(term.field, fieldTest(term.field, term.values), negated, markOf(term.field, facets));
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
