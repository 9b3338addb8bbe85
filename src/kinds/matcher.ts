// Matches a message against the signatures of every kind.
import { serviceIn } from "../kube/namespaces.ts";
import type { LogRecord } from "../parse/record.ts";
import { readDuration } from "../util/go.ts";
import { viewOf } from "../util/latin1.ts";
import { addressIn, callCauseIn } from "./calls.ts";
import type { FactKind, Signature } from "./kind.ts";
import { LiteralIndex } from "./literals.ts";
import { type DetailName, type Details, type Observation, type Symptom, symptomFrom } from "./symptom.ts";
import { ROUTINE } from "./table/routine.ts";
import { ALL_KINDS } from "./table.ts";

/** A signature shows early in a message, or else in the error that ends it. */
const HEAD_LENGTH = 2500;
const TAIL_LENGTH = 1595;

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

const SIGNATURES = ALL_KINDS.flatMap((kind) => (kind.signatures ?? []).map((signature) => ({ kind, signature })));
const RULES = SIGNATURES.map(({ kind, signature }) => ruleOf(kind, signature));

const indexOf = (isWanted: (signature: Signature) => unknown): LiteralIndex =>
  new LiteralIndex(
    SIGNATURES.flatMap(({ signature }, id) =>
      isWanted(signature) ? [signature.literal].flat().map((text) => ({ text, id })) : [],
    ),
  );

let everyLiteral: LiteralIndex | undefined;
let infoLiterals: LiteralIndex | undefined;

/** Many runs look for no symptom, so each index is made when it is first needed. */
function literalsFor(isInfo: boolean): LiteralIndex {
  if (isInfo) infoLiterals ??= indexOf((signature) => signature.isInfo);
  else everyLiteral ??= indexOf(() => true);
  return (isInfo ? infoLiterals : everyLiteral) as LiteralIndex;
}

type Message = Pick<LogRecord, "body" | "bytes" | "bodyAt" | "file" | "source">;

const endsOf = (body: string): string =>
  body.length > HEAD_LENGTH + TAIL_LENGTH ? `${body.slice(0, HEAD_LENGTH)}\n${body.slice(-TAIL_LENGTH)}` : body;

const copy = Buffer.alloc(HEAD_LENGTH + 1 + TAIL_LENGTH);
const copyView = viewOf(copy);

/** The ranks of the signatures whose literals the message has. */
function ranksIn({ body, bytes, bodyAt = 0 }: Message, literals: LiteralIndex): number[] | undefined {
  return bytes && body.length <= HEAD_LENGTH + TAIL_LENGTH
    ? literals.idsIn(bytes, bodyAt, bodyAt + body.length)
    : literals.idsIn(copyView, 0, copy.write(endsOf(body), "latin1"));
}

/** False for nearly every message that is logged as information. */
export const hasInfoLiteral = (message: Message): boolean => ranksIn(message, literalsFor(true)) !== undefined;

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
export function matchMessage(message: Message, isInfo: boolean): Symptom | undefined {
  const ranks = ranksIn(message, literalsFor(isInfo));
  if (!ranks) return undefined;
  const { file, source } = message;
  const ends = endsOf(message.body);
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
