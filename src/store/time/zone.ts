// Between UTC and the clock on the wall.
import { tzOffset } from "@date-fns/tz/tzOffset";
import { entryOf } from "../../util/collections.ts";
import { DAY, MINUTE, QUARTER } from "../../util/time.ts";

/** Neighbouring times are never further out of order than this, unless the clock was changed. */
export const MAX_JITTER = MINUTE;

const MAX_REMEMBERED = 1000;

/** A zone by its IANA name, as `--tz` gives it. */
export class NamedZone {
  readonly #name: string;
  readonly #offsets = new Map<number, number>();

  constructor(name: string) {
    this.#name = name;
  }

  /** How far the wall clock is ahead of UTC. */
  offsetAt(time: number): number {
    const quarter = Math.floor(time / QUARTER);
    if (this.#offsets.size > MAX_REMEMBERED) this.#offsets.clear();
    return entryOf(this.#offsets, quarter, () => tzOffset(this.#name, new Date(time)) * MINUTE);
  }

  /** When the clocks go back an hour happens twice: it is the first, unless the log has already passed that. */
  fromWallClock(wall: number, notBefore = Number.NEGATIVE_INFINITY): number {
    const candidates = [wall - DAY, wall + DAY].map((near) => wall - this.offsetAt(near));
    const real = candidates.filter((time) => time + this.offsetAt(time) === wall);
    return real.find((time) => time >= notBefore) ?? real.at(-1) ?? candidates[0];
  }
}
