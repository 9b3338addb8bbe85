// When each server started, failed to, and stopped.
import { groupBy } from "../../util/collections.ts";
import { MINUTE, SECOND, type TimeRange } from "../../util/time.ts";
import type { LifeEvent, Sightings } from "./sightings.ts";

export type Restart = TimeRange & { clean: boolean; event: LifeEvent };

export type Lives = {
  events: LifeEvent[];
  restarts: Restart[];
  failedStarts: (LifeEvent & { isRecovered: boolean })[];
  /** From a start until the server has had time to become ready. */
  startups: TimeRange[];
  /** From the first sign of a graceful stop until the next start. */
  shutdowns: TimeRange[];
};

/** A process logs its flags only moments before its version, so anything much earlier is from an earlier run. */
const LAUNCH_MS = 30 * SECOND;
/** Caches fill and hooks run for this long after the port opens. */
const WARM_UP_MS = 3 * SECOND;
const LONGEST_SHUTDOWN_MS = 2 * MINUTE;

function follow(events: LifeEvent[], firstSeen: number, lives: Lives): void {
  let hasRun = events[0].time - firstSeen > LAUNCH_MS;
  let shutdown: TimeRange | undefined;
  let downSince: number | undefined;
  let failures: Lives["failedStarts"] = [];
  events.forEach((event, place) => {
    const { stage, time } = event;
    const [previous, next] = [events[place - 1], events[place + 1]];
    if (stage === "serving") hasRun = true;
    else if (stage === "stop" && !shutdown) {
      hasRun = true;
      shutdown = { start: time, end: time + LONGEST_SHUTDOWN_MS };
      downSince = time;
      lives.shutdowns.push(shutdown);
    } else if (stage === "failed-start") {
      // Any program can print `Error: `; it is a failed start only straight after a start.
      if (event.isBare && previous?.stage !== "start") return;
      failures.push({ ...event, isRecovered: false });
      lives.failedStarts.push(failures[failures.length - 1]);
    } else if (stage === "start") {
      if (shutdown) shutdown.end = Math.min(shutdown.end, time);
      downSince ??= time;
      if (next?.stage === "failed-start") return;
      if (hasRun) lives.restarts.push({ start: downSince, end: time, clean: Boolean(shutdown), event });
      lives.startups.push({ start: time - SECOND, end: (next?.stage === "serving" ? next.time : time) + WARM_UP_MS });
      for (const failure of failures) failure.isRecovered = true;
      [hasRun, shutdown, downSince, failures] = [true, undefined, undefined, []];
    }
  });
}

export function livesIn(parts: Sightings[]): Lives {
  const inOrder = parts.toSorted((a, b) => a.segment.id - b.segment.id);
  const firstSeen = new Map(inOrder.flatMap((part) => [...part.firstSeen]).reverse());
  const events = inOrder.flatMap(({ life }) => life);
  const lives: Lives = { events, restarts: [], failedStarts: [], startups: [], shutdowns: [] };
  const stages = events.filter(({ stage }) => stage !== "verbosity");
  for (const [server, own] of groupBy(stages, ({ server }) => server))
    follow(own, firstSeen.get(server) ?? own[0].time, lives);
  return lives;
}
