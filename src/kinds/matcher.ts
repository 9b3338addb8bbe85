// Matches a message against the signatures of every kind.
import { serviceIn } from "../kube/namespaces.ts";
import type { LogRecord } from "../parse/record.ts";
import { readDuration } from "../util/go.ts";
import { addressIn, callCauseIn } from "./calls.ts";
import type { FactKind, Signature } from "./kind.ts";
import { LiteralIndex, LONGEST_TEXT } from "./literals.ts";
import { type DetailName, type Details, type Observation, type Symptom, symptomFrom } from "./symptom.ts";
import { ROUTINE } from "./table/routine.ts";
import { ALL_KINDS } from "./table.ts";

/** A signature shows early in a message, or else in the error that ends it. */
const HEAD_LENGTH = 2500;
const TAIL_LENGTH = LONGEST_TEXT - HEAD_LENGTH - 1;

/** A signature with every key present: V8 reads objects of one shape far sooner than those of many. */
type Rule = Pick<Signature, "pattern" | "files" | "unless" | "isLoggedTwice" | "read"> &
  Pick<FactKind, "isCall"> & { kind: string; leastMs: number; stated: Symptom };

const ruleOf = (kind: FactKind, signature: Signature): Rule => ({
  kind: kind.name,
  isCall: kind.isCall,
  pattern: signature.pattern,
  files: signature.files,
  unless: signature.unless,
  leastMs: signature.leastMs ?? 0,
  isLoggedTwice: signature.isLoggedTwice,
  read: signature.read,
  stated: symptomFrom(kind.name, "", signature),
});

const RULES: Rule[] = [];
const EVERY_LITERAL = new LiteralIndex();
const INFO_LITERALS = new LiteralIndex();
for (const kind of ALL_KINDS) {
  for (const signature of kind.signatures ?? []) {
    const rank = RULES.push(ruleOf(kind, signature)) - 1;
    for (const literal of [signature.literal].flat()) {
      EVERY_LITERAL.add(literal, rank);
      if (signature.isInfo) INFO_LITERALS.add(literal, rank);
    }
  }
}

const NO_GROUPS: Record<string, string | undefined> = {};
const NOTHING_MORE: Observation = {};
const ROUTINE_SYMPTOM = symptomFrom(ROUTINE, "", NOTHING_MORE);

function detailsOf({ isCall, stated }: Rule, text: string, groups: typeof NO_GROUPS, more: Observation): Details {
  const details: Record<string, Details[DetailName]> = isCall
    ? { address: addressIn(text), service: serviceIn(text) }
    : {};
  if (stated.details) Object.assign(details, stated.details);
  for (const name in groups)
    if (name !== "subject" && name !== "variant" && name !== "took") details[name] = groups[name];
  return more.details ? Object.assign(details, more.details) : details;
}

function observe(rule: Rule, text: string): Observation | undefined {
  const match = rule.pattern?.exec(text);
  if (match === null) return undefined;
  const groups = match?.groups ?? NO_GROUPS;
  const more = rule.read ? rule.read(text, groups) : NOTHING_MORE;
  if (!more) return undefined;
  const { stated } = rule;
  const seen: Observation = {
    subject: groups.subject ?? stated.subject,
    variant: groups.variant ?? stated.variant,
    cause: stated.cause ?? (rule.isCall && callCauseIn(text)),
    witness: stated.witness || undefined,
    isEcho: stated.isEcho,
    isFatal: stated.isFatal,
    durationMs: (groups.took && readDuration(groups.took)) || undefined,
    leadMs: stated.leadMs,
    details: detailsOf(rule, text, groups, more),
  };
  return rule.read ? Object.assign(seen, more, { details: seen.details }) : seen;
}

/** The first signature in the table that fits gives the symptom. */
export function matchMessage(
  message: string,
  record: Pick<LogRecord, "file" | "source">,
  isInfo: boolean,
): Symptom | undefined {
  const isLong = message.length > HEAD_LENGTH + TAIL_LENGTH;
  const ends = isLong ? `${message.slice(0, HEAD_LENGTH)}\n${message.slice(-TAIL_LENGTH)}` : message;
  const ranks = (isInfo ? INFO_LITERALS : EVERY_LITERAL).idsIn(ends);
  if (!ranks) return undefined;
  const { file, source } = record;
  const text = ends.includes('\\"') ? ends.replace(/\\(?<!\\\\)\\*"/g, '"') : ends;
  for (const rank of ranks) {
    const rule = RULES[rank];
    const seen = !file || (rule.files?.test(file) ?? true) ? observe(rule, text) : undefined;
    if (!seen) continue;
    const isRoutine = rule.unless?.test(text) || (seen.durationMs ?? rule.leastMs) < rule.leastMs;
    return isRoutine ? ROUTINE_SYMPTOM : symptomFrom(rule.kind, `${rule.isLoggedTwice ? source : file} ${rank}`, seen);
  }
  return undefined;
}
