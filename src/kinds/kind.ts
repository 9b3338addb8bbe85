// The shape of an entry in the table of kinds.
import type { ParsedEvent } from "../parse/parsed-event.ts";
import type { ControlPlane } from "./control-plane.ts";
import type { Episode, Lifecycle } from "./episode.ts";
import type { Evidence } from "./evidence.ts";
import type { Observation, SymptomKey } from "./symptom.ts";

export const FINDING_SEVERITIES = ["critical", "warning", "notice"] as const;
export type FindingSeverity = (typeof FINDING_SEVERITIES)[number];

/**
 * How one message looks. It is matched against the whole of the message and its pairs, in klog's text form, with the
 * backslashes taken off its quotes. Whatever it has of an `Observation` is what each match shows.
 */
export type Signature = Observation & {
  /**
   * Text of seven characters or more, in any case, that the message has: one of these, if there are several.
   * It should have seven in a row with no quote that a log might escape. With `isInfo` make that ten: the shortest such
   * literal sets how finely every line of a log is searched.
   */
  literal: string | readonly string[];
  /** Must match as well. Its named groups give the `subject`, the `variant`, the time that it `took`, or any detail. */
  pattern?: RegExp;
  /** The source files that log it, where the same words from another mean something else. */
  files?: RegExp;
  /** It is logged as information. Other signatures are tried only on warnings and errors. */
  isInfo?: true;
  /** Some releases log it from two lines of one file, which are then separate witnesses. */
  isLoggedTwice?: true;
  /** A message that matches this too is routine. */
  unless?: RegExp;
  /** So is one that took less than this. */
  leastMs?: number;
  /** Adds what a pattern cannot capture. Nothing means that the message is not this one after all. */
  read?(text: string, groups: Record<string, string | undefined>): Observation | undefined;
  /** Messages that must match, which a test runs. A literal with no pattern is its own sample. */
  samples?: readonly string[];
};

/** A known mechanism by which trouble of these kinds leads to another. */
export type Mechanism = {
  kinds: readonly string[];
  when?(effect: Evidence, cause: Evidence): boolean;
  /** The effect may be logged this much earlier than its cause is. */
  beforeMs?: number;
  /** It may begin this long after its cause has ended. */
  afterMs?: number;
};

/** What a kind makes of its evidence. Anything that it leaves out is taken from the evidence. */
export type Verdict = {
  severity: FindingSeverity;
  title: string;
  /** The next thing to check. */
  advice: string;
  /** What was seen and what was inferred from it, a sentence each. Those that are not text are left out. */
  details?: readonly (string | false | undefined | 0)[];
  kind?: string;
  subject?: string;
  cause?: string | null;
  policy?: "open" | "closed";
  clean?: boolean;
  ongoing?: boolean;
  /** Whose trouble it is, if that is not whoever logged it. */
  instances?: readonly Lifecycle[];
  culprit?: Culprit;
  /** Its evidence is only those of its symptoms that have one of these values. */
  narrowTo?: { field: "user" | "agent" | "audit"; values: readonly string[] };
};

/** The user whose change began some trouble, and the audit records that show it. */
export type Culprit = { user: string; action: string; episode: Episode };

/** Facts such as a start or a change are kinds with no more than this. They are noted whatever the query. */
export type FactKind = {
  name: string;
  signatures?: readonly Signature[];
  /** For a trace, a request line or an audit record whose message no signature matches. */
  fromRequest?(event: ParsedEvent): Observation | undefined;
  /** Its messages tell of a call that failed: each gives a `cause`, and the `address` and `service` called. */
  isCall?: true;
  /** Symptoms further apart than this are separate episodes. Ten seconds, unless given. */
  gapMs?: number;
};

export type Kind = FactKind & {
  /** For the manual's table: how it is seen, and how severe it is. */
  help: { seen: string; severity: string };
  /** Where two roots overlap in time, the deeper one comes first. */
  depth: Depth;
  /** Messages that look like it and must not give a finding of this kind, which a test runs. */
  lookAlikes?: readonly string[];
  /** It counts while its instance starts or stops, when other kinds are routine. */
  isNeverRoutine?: true;
  /** It counts whichever program logs it. Other kinds count only in the control plane, where its logs are open. */
  isOfAnyProgram?: true;
  /** Symptoms of other kinds with this cause are its evidence too. */
  alsoFromCause?: string;
  /** Each subject is one finding, or else one for each value of this. Evidence with no value joins any that it overlaps. */
  splitBy?(episode: Episode): string | undefined;
  /** The words that tell a symptom's lines from those of its other findings, for a query to leave them out. */
  wordsOf?(symptom: SymptomKey): RegExp | undefined;
  /** Replaces its episodes, where that takes a view of the whole log. Each is of one instance. */
  select?(episodes: Episode[], plane: ControlPlane): Episode[];
  /** How many things happened in an episode, if that is not the number of its symptoms. */
  countIn?(episode: Evidence): number;
  /** The first that fits an episode is its cause. */
  causedBy?: readonly Mechanism[];
  /** An episode that overlaps one of these is no finding: the other is told of it in this sentence. */
  partOf?: { mechanisms: readonly Mechanism[]; tell?(evidence: Evidence): string };
  /** Nothing, if it is not worth a word. */
  judge(evidence: Evidence, plane: ControlPlane): Verdict | undefined;
};

/** From the machine up to what its users see. */
export const DEPTHS = [
  "host",
  "etcd",
  "dependency",
  "call",
  "stall",
  "process",
  "lease",
  "symptom",
  "unknown",
] as const;
export type Depth = (typeof DEPTHS)[number];
