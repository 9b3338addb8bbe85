// A segment's slowest requests, so that a report needs no column of durations.
import type { ParsedEvent } from "../parse/parsed-event.ts";

/** A report shows ten requests, and each may leave a trace, a request line and an audit record. */
export const SLOWEST_KEPT = 30;

/** Of the requests that finished, which leaves out watches and other streams. */
export class SlowestRequests {
  /** Slowest first. Equals keep their order. */
  readonly records: { index: number; durationMs: number }[] = [];
  /** Some request is known by a request line or an audit record. */
  hasUntraced = false;

  add(event: ParsedEvent, index: number): void {
    const { records } = this;
    const { durationMs } = event;
    if (durationMs === undefined) return;
    const isAmong =
      durationMs >= 0 && (records.length < SLOWEST_KEPT || durationMs > records[SLOWEST_KEPT - 1].durationMs);
    const isNews = !event.trace && !this.hasUntraced;
    if (!(isAmong || isNews) || event.isStream) return;
    this.hasUntraced ||= isNews;
    if (!isAmong) return;
    let at = Math.min(records.length, SLOWEST_KEPT - 1);
    for (; at > 0 && records[at - 1].durationMs < durationMs; at--) records[at] = records[at - 1];
    records[at] = { index, durationMs };
  }
}
