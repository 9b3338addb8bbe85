// What a diagnosis gives.
import type { Lifecycle } from "../../kinds/episode.ts";
import type { FindingSeverity } from "../../kinds/kind.ts";
import type { Instance } from "../../kube/programs.ts";
import type { EventRef } from "../../store/order.ts";
import type { TimeRange } from "../../util/time.ts";

/** An episode as users see it: a range of the store's time axis, in which something happened `count` times. */
export type CountedRange = TimeRange & { count: number };

/** One kind of trouble with one subject and one cause, over the whole log. */
export type Finding = {
  id: string;
  kind: string;
  subject: string | null;
  severity: FindingSeverity;
  title: string;
  /** What happened (calls, requests), not how many lines it left. */
  count: number;
  episodes: CountedRange[];
  /** The id of the finding that led to this one. A root has none. */
  causedBy: string | null;
  /** The user whose change began it. */
  culprit?: string;
  /** Whose trouble it is. */
  instances: Instance[];
  /** What was seen and what was inferred from it, a sentence each. */
  details: string[];
  /** Selects the evidence. */
  query: string;
  /** The event that shows it best. */
  example?: EventRef;
  /** The next thing to check. */
  advice: string;
  /** It had not stopped when the log ends. */
  ongoing: boolean;
  policy?: "open" | "closed";
  cause?: string;
  /** The host and port that could not be reached. */
  address?: string;
  clean?: boolean;
};

export type TimelineEntry = Instance & {
  time: number;
  type: "finding" | "start" | "exit" | "election" | "change";
  text: string;
  /** The id of the finding that it belongs to. */
  finding: string | null;
  ref?: EventRef;
};

export type DescribedInstance = Pick<Lifecycle, "program" | "host" | "label" | "range" | "logs" | "routine"> & {
  version: string | null;
  /** Selects its lines. */
  query: string;
};

export type Diagnosis = {
  /** The main program and its version, as far as the log says. */
  server: string | null;
  instances: DescribedInstance[];
  /** Each root, worst first, is followed by what it caused. */
  findings: Finding[];
  timeline: TimelineEntry[];
  /** How many warnings and errors the log has, if none of them makes a finding. */
  routineCount: number;
  /** What this log could not have shown. */
  blindSpots: string[];
  /** The records of the slowest requests, slowest first. One request may have several. */
  slowest: EventRef[];
  /** Only requests slow enough to be traced are known. */
  tracedOnly: boolean;
};
