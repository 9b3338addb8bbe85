import { agentName, httpVerb } from "../kube/urls.ts";
import { wildcardTest } from "../util/matching.ts";
import { type Field, NONE } from "./grammar.ts";

export type ValueTest = (value: string | null) => boolean;

/** The shorter names by which people know a value. */
const SHORT_FORMS: Partial<Record<Field, (value: string) => string[]>> = {
  source: (source) => {
    const base = source.slice(source.lastIndexOf("/") + 1);
    return [base, base.split(":")[0], source.split(":")[0]];
  },
  agent: (agent) => [agentName(agent), agent.split(" ")[0]],
  code: (code) => [`${code[0]}xx`],
  symptom: (symptom) => [symptom.split("/")[0]],
};

/** Whether a field's value is any of those wanted. Case matters only in patterns, where it may be the one difference. */
export function fieldTest(field: Field, wanted: readonly string[]): ValueTest {
  const folded = (text: string): string => (field === "pattern" ? text : text.toLowerCase());
  const tests = wanted.map((value) => wildcardTest(folded(field === "verb" ? httpVerb(value) : value)));
  const matches = (value: string): boolean => tests.some((test) => test(folded(value)));
  const allowsNone = wanted.includes(NONE);
  // Every segment has much the same values.
  const verdicts = new Map<string, boolean>();
  return (value) => {
    if (value === null) return allowsNone;
    let verdict = verdicts.get(value);
    if (verdict === undefined) {
      verdict = matches(value) || (SHORT_FORMS[field]?.(value).some(matches) ?? false);
      if (verdicts.size < MAX_VERDICTS) verdicts.set(value, verdict);
    }
    return verdict;
  };
}

const MAX_VERDICTS = 10_000;
