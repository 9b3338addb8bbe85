import type { EventRef } from "../../store/order.ts";

export const FINDING_SEVERITIES = ["critical", "warning", "notice"] as const;
export type FindingSeverity = (typeof FINDING_SEVERITIES)[number];

/** A stretch of the store's time axis, in which something happened `count` times. */
export type Episode = { start: number; end: number; count: number };

/** One kind of trouble with one subject, over the whole log. */
export type Finding = {
  kind: string;
  subject: string | null;
  severity: FindingSeverity;
  title: string;
  /** What happened (calls, requests), not how many lines it left. */
  count: number;
  episodes: Episode[];
  /** What was seen and what was inferred from it, a sentence each. */
  details: string[];
  /** Selects the evidence. */
  query: string;
  /** The first event of the evidence. */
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

export type Diagnosis = {
  /** The program and its version, as far as the log says. */
  server: string | null;
  /** Worst first. */
  findings: Finding[];
  /** What this log could not have shown. */
  blindSpots: string[];
};
