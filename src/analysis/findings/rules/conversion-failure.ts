import { countOf, type Rule } from "../evidence.ts";
import { failedCall, someOf, times } from "../wording.ts";

export const conversionFailure: Rule = (evidence) =>
  evidence.troubles("conversion-failure").map((trouble) => {
    const { cause, address, details, check } = failedCall(evidence, trouble);
    const kinds = evidence.seen(trouble, "detail").map((kind) => kind.replace(/(.*), Kind=(.*)/, "$2 ($1)"));
    return evidence.finding(trouble, {
      severity: "critical",
      title: `Conversion webhook ${trouble.subject} failed ${times(countOf(trouble))}`,
      details: [`${someOf(kinds)} could not be read or watched in any version but the stored one.`, ...details],
      advice: `Check the conversion webhook that the CRD names: ${check}.`,
      cause,
      address,
    });
  });
