// A record keeps its own clock, and takes from its wrapper the year and the zone that it lacks. The two state the same
// moment, so their difference is that of their zones.
import { hasZone, MAX_ZONE, NO_YEAR, NO_ZONE, QUARTER, SECOND } from "../../util/time.ts";
import { inYearNear } from "./years.ts";

type Stamps = { times: Float64Array; zones: Int8Array };

/** A wrapper stamps a line within moments of its being written, so a larger gap says nothing about the zone. */
const MAX_WRAPPER_DELAY = 10 * SECOND;

/** How many quarter hours a record's time is ahead of its wrapper's. NaN unless that is a whole number. */
function quartersAhead(own: Stamps, wrapper: Stamps, index: number): number {
  let time = own.times[index];
  let outer = wrapper.times[index];
  if (Math.abs(time - outer) < MAX_WRAPPER_DELAY) return 0;
  if (Number.isNaN(time + outer)) return Number.NaN;
  if (own.zones[index] !== NO_YEAR && wrapper.zones[index] === NO_YEAR) outer = inYearNear(outer, time);
  else if (own.zones[index] === NO_YEAR && wrapper.zones[index] !== NO_YEAR) time = inYearNear(time, outer);
  const quarters = Math.round((time - outer) / QUARTER);
  const isWhole = Math.abs(time - outer - quarters * QUARTER) < MAX_WRAPPER_DELAY;
  return isWhole && Math.abs(quarters) <= MAX_ZONE ? quarters : Number.NaN;
}

/** For each event, the latest value up to it that is not NaN, or failing that the first after it. */
function carriedOver(values: Float64Array): Float64Array {
  let last = values.find((value) => !Number.isNaN(value)) ?? Number.NaN;
  return values.map((value) => {
    if (!Number.isNaN(value)) last = value;
    return last;
  });
}

function hasOtherClock(own: Stamps, wrapper: Stamps): boolean {
  for (let index = 0; index < own.times.length; index++) {
    if (hasZone(wrapper.zones[index])) continue;
    if (quartersAhead(own, wrapper, index) + (hasZone(own.zones[index]) ? own.zones[index] : 0)) return true;
  }
  return false;
}

/**
 * A journal is printed in its reader's zone, which it does not state and which need not be its programs'. Gives the
 * wrapper's times that zone where a record reveals it, and otherwise moves them to the records' clock.
 */
function reconciled(own: Stamps, wrapper: Stamps): Stamps {
  const ahead = own.times.map((_, index) => quartersAhead(own, wrapper, index));
  const reveals = (index: number): boolean => hasZone(own.zones[index]) && !hasZone(wrapper.zones[index]);
  const zones = carriedOver(ahead.map((quarters, index) => (reveals(index) ? -quarters : Number.NaN)));
  const nearby = carriedOver(own.times.map((time, index) => (reveals(index) ? time : Number.NaN)));
  const lags = carriedOver(ahead);
  const moved = { times: wrapper.times.slice(), zones: wrapper.zones.slice() };
  wrapper.times.forEach((time, index) => {
    if (hasZone(wrapper.zones[index]) || Number.isNaN(time)) return;
    if (Number.isNaN(zones[index])) moved.times[index] += lags[index] * QUARTER;
    else {
      const wall = wrapper.zones[index] === NO_YEAR ? inYearNear(time, nearby[index]) : time;
      moved.times[index] = wall - zones[index] * QUARTER;
      moved.zones[index] = zones[index];
    }
  });
  return moved;
}

/** Changes `own` in place. An event with no time of its own takes its wrapper's. */
export function completeFromWrapper(own: Stamps, stated: Stamps): void {
  const wrapper = hasOtherClock(own, stated) ? reconciled(own, stated) : stated;
  const { times, zones } = own;
  let lastZone = NO_ZONE;
  for (let index = 0; index < times.length; index++) {
    const outer = wrapper.times[index];
    const outerZone = wrapper.zones[index];
    if (Number.isNaN(times[index])) {
      times[index] = outer;
      zones[index] = Number.isNaN(outer) ? NO_ZONE : outerZone;
    } else if (!hasZone(zones[index]) && outerZone !== NO_YEAR && !Number.isNaN(outer)) {
      if (zones[index] === NO_YEAR) times[index] = inYearNear(times[index], outer);
      zones[index] = NO_ZONE;
      if (!hasZone(outerZone)) continue;
      const ahead = quartersAhead(own, wrapper, index);
      if (!Number.isNaN(ahead)) lastZone = ahead;
      zones[index] = hasZone(lastZone) ? lastZone : outerZone;
      times[index] -= zones[index] * QUARTER;
    }
  }
}
