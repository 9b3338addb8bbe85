// What each node of a query does to a segment.
import { FIELD_TABLE, type Field, fieldNamed } from "../store/fields.ts";
import type { Needs } from "../store/jobs/index-job.ts";
import type { Probe } from "../store/jobs/probe.ts";
import { coded, columnsFor, numeric, traitsOf } from "../store/read-column.ts";
import { hitsOf, type Segment, timingOf } from "../store/segment.ts";
import { TRAITS, type Trait } from "../store/traits.ts";
import { compares } from "../util/matching.ts";
import { fieldTest, type ValueTest } from "./field-test.ts";
import { spellingsOf } from "./fuzzy/corrections.ts";
import { narrowByBits } from "./mask.ts";
import type { Meanings } from "./meanings.ts";
import { auditProbe, pairProbe, textProbe } from "./probes.ts";
import { type Condition, NONE, type QueryNode, type Term } from "./tree.ts";

/** `narrow` clears the byte of each event that fails. */
export type Check = { needs: Partial<Needs>; narrow(segment: Segment, mask: Uint8Array): void };

/** Times are kept to the microsecond, in doubles. */
const HALF_MICROSECOND = 0.0005;

export const needsOfAll = (needs: readonly Partial<Needs>[]): Needs => ({
  columns: [...new Set(needs.flatMap(({ columns = [] }) => columns))],
  probes: needs.flatMap(({ probes = [] }) => probes),
});

function groupCheck(kind: "and" | "or", checks: Check[]): Check {
  const needs = needsOfAll(checks.map((check) => check.needs));
  const narrowByAll: Check["narrow"] = (segment, mask) => {
    for (const check of checks) check.narrow(segment, mask);
  };
  const narrowByAny: Check["narrow"] = (segment, mask) => {
    const before = mask.slice();
    mask.fill(0);
    for (const check of checks) {
      const passing = before.slice();
      check.narrow(segment, passing);
      for (let index = 0; index < mask.length; index++) mask[index] |= passing[index];
    }
  };
  return { needs, narrow: kind === "and" ? narrowByAll : narrowByAny };
}

const anyCheck = (checks: Check[], negated: boolean): Check =>
  checks.length === 1 ? checks[0] : groupCheck(negated ? "and" : "or", checks);

function valueCheck(field: Field, test: ValueTest, negated: boolean): Check {
  return {
    needs: { columns: columnsFor([field]) },
    narrow(segment, mask): void {
      const { ids, values } = coded(segment, field);
      const passes = new Array<number>(values.length);
      for (let id = 0; id < values.length; id++) passes[id] = test(values[id]) === negated ? 0 : 1;
      if (!passes.includes(1)) mask.fill(0);
      else if (passes.includes(0)) for (let index = 0; index < mask.length; index++) mask[index] &= passes[ids[index]];
    },
  };
}

function probeCheck(probe: Probe, negated: boolean): Check {
  return {
    needs: { probes: [probe] },
    narrow(segment, mask): void {
      const hits = hitsOf(segment, probe);
      if (hits.length) narrowByBits(mask, hits, negated);
      else if (!negated) mask.fill(0);
    },
  };
}

function traitCheck(traits: Trait[], negated: boolean): Check {
  const wanted = traits.reduce((bits, trait) => bits | TRAITS[trait], 0);
  return {
    needs: { columns: ["traits"] },
    narrow(segment, mask): void {
      const all = traitsOf(segment);
      for (let index = 0; index < mask.length; index++) if (((all[index] & wanted) !== 0) === negated) mask[index] = 0;
    },
  };
}

/** An event with no duration passes no test. */
function durationCheck(testFor: (segment: Segment) => (ms: number, index: number) => boolean, negated: boolean): Check {
  return {
    needs: { columns: ["duration"] },
    narrow(segment, mask): void {
      const { indexes, numbers } = numeric(segment, "duration");
      const passes = testFor(segment);
      for (let index = 0, at = 0; index < mask.length; index++) {
        const isPassed = at < indexes.length && indexes[at] === index && passes(numbers[at++], index);
        if (isPassed === negated) mask[index] = 0;
      }
    },
  };
}

function boundCheck(kind: "since" | "until", time: number, negated: boolean): Check {
  const low = kind === "since" ? time - HALF_MICROSECOND : Number.NEGATIVE_INFINITY;
  const high = kind === "until" ? time + HALF_MICROSECOND : Number.POSITIVE_INFINITY;
  return {
    needs: {},
    narrow(segment, mask): void {
      const { times } = timingOf(segment);
      for (let index = 0; index < times.length; index++) {
        if ((times[index] >= low && times[index] <= high) === negated) mask[index] = 0;
      }
    },
  };
}

const duringCheck = (moment: number, negated: boolean): Check =>
  durationCheck((segment) => {
    const { times } = timingOf(segment);
    return (took, index) => times[index] - moment >= -HALF_MICROSECOND && times[index] - moment <= took;
  }, negated);

function auditCheck(values: string[], negated: boolean): Check {
  const ids = values.filter((value) => value !== NONE);
  const having = ids.length ? [probeCheck(auditProbe(ids), negated)] : [];
  const lacking = values.includes(NONE) ? [probeCheck(auditProbe(["*"]), !negated)] : [];
  return anyCheck([...having, ...lacking], negated);
}

/** `code=403` is a comparison, as well as a pair. */
function pairCheck(pair: Condition & { kind: "pair" }, negated: boolean): Check {
  const field = fieldNamed(pair.key);
  const asField =
    field && FIELD_TABLE[field].isNumber ? [valueCheck(field, fieldTest(field, [pair.value]), negated)] : [];
  return anyCheck([probeCheck(pairProbe(pair), negated), ...asField], negated);
}

function termCheck(term: Term, { corrections, times }: Meanings): Check {
  const { negated } = term;
  switch (term.kind) {
    case "text":
    case "fuzzy":
      return probeCheck(textProbe(spellingsOf(term, corrections)), negated);
    case "regex":
      return probeCheck({ kind: "regex", source: term.source, flags: term.flags }, negated);
    case "pair":
      return pairCheck(term, negated);
    case "field":
      if (term.field === "audit") return auditCheck(term.values, negated);
      return valueCheck(term.field, fieldTest(term.field, term.values), negated);
    case "number":
      return valueCheck(
        term.field,
        (value) => compares(Number(value ?? Number.NaN), term.comparison, term.bound),
        negated,
      );
    case "is":
      return traitCheck(term.traits, negated);
    case "took": {
      // Durations are kept as single-precision numbers, so the bound has to be one too.
      const bound = Math.fround(term.ms);
      return durationCheck(() => (took) => compares(took, term.comparison, bound), negated);
    }
    case "during":
      return duringCheck(times.get(term.moment) ?? Number.NaN, negated);
    default:
      return boundCheck(term.kind, times.get(term.moment) ?? Number.NaN, negated);
  }
}

export function checkFor(node: QueryNode, meanings: Meanings): Check {
  if (!("operands" in node)) return termCheck(node, meanings);
  return groupCheck(
    node.kind,
    node.operands.map((operand) => checkFor(operand, meanings)),
  );
}
