// A query with a `during:` term lists requests as bars on one time axis.

import { resolveMoment } from "../../query/moment.ts";
import { requiredTerms } from "../../query/tree.ts";
import { type EventPosition, timeOf } from "../../store/order.ts";
import { durationAt, hasTrait } from "../../store/read-column.ts";
import type { Flight } from "../draw/flight.ts";
import { standsForRequest } from "./request-records.ts";
import type { Results } from "./results.ts";
import type { EventWalk } from "./runs.ts";

/** The server's default timeout. What ran for longer, like a watch of any length, would squash the rest. */
const LONGEST_REQUEST_MS = 61_000;

export function flightOf(results: Results): Flight | undefined {
  const { matches, store } = results;
  const during = requiredTerms(matches.query).find(({ kind, negated }) => kind === "during" && !negated);
  if (!during || !("moment" in during)) return undefined;
  return results.cached("flight", () => {
    const moment = resolveMoment(during.moment, store);
    const axis = { start: moment, end: moment };
    for (const position of matches.walk()) {
      const [end, ms] = [timeOf(position), durationAt(position.segment, position.index)];
      if (ms > LONGEST_REQUEST_MS || hasTrait(position.segment, position.index, "stream")) continue;
      axis.start = Math.min(axis.start, end - ms);
      axis.end = Math.max(axis.end, end);
    }
    return { moment, axis };
  });
}

/** The matches, with each request just once. */
export const eachRequestOnce = (results: Results): EventWalk => ({
  *walk(options): Generator<EventPosition> {
    for (const position of results.matches.walk(options))
      if (standsForRequest(results, results.matches, position)) yield position;
  },
});
