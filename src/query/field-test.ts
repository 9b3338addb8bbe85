import { FIELD_TABLE, type Field } from "../store/fields.ts";
import { foldCase, wildcardTest } from "../util/matching.ts";
import { NONE } from "./tree.ts";

export type ValueTest = (value: string | null) => boolean;

const MAX_VERDICTS = 10_000;

/** Whether a field's value is any of those wanted. */
export function fieldTest(field: Field, wanted: readonly string[]): ValueTest {
  const { otherNames, narrower = {}, isCaseSensitive } = FIELD_TABLE[field];
  const folded = isCaseSensitive ? String : foldCase;
  const tests = wanted.map((value) => wildcardTest(folded(value)));
  const isWanted = (name: string): boolean => tests.some((test) => test(folded(name)));
  const allowsNone = wanted.includes(NONE);
  // Every segment has much the same values.
  const verdicts = new Map<string, boolean>();
  return (value) => {
    if (value === null) return allowsNone;
    let verdict = verdicts.get(value);
    if (verdict === undefined) {
      const wider = Object.hasOwn(narrower, value) ? [narrower[value]] : [];
      verdict = [value, ...wider, ...(otherNames?.(value) ?? [])].some(isWanted);
      if (verdicts.size < MAX_VERDICTS) verdicts.set(value, verdict);
    }
    return verdict;
  };
}
