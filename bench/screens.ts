// What the screen shows once a program has done something.

import { formatCount } from "../src/util/units.ts";
import type { Truth } from "./logs/truth.ts";

/** An event's time. lnav shows that too, but first the file's modification time, after a T. */
export const ROW = /(?<!T)\d\d:\d\d:\d\d\.\d{3}/;

export const HELP = "Next, previous error";

export const TRACE_TREE = /└.* Txn call completed/;

export const SOME_MATCHES = / [1-9][\d,]* of [\d,]+ *$/m;

/** A table that has rows, and is no longer being counted. */
export const FULL_TABLE = /^(?!.*counting \d).*row 1\//s;

export const total = ({ events }: Truth): string => ` ${formatCount(events)} events`;

export const matching = (count: number, { events }: Truth): string =>
  ` ${formatCount(count)} of ${formatCount(events)}`;

export const lnavLastLine = ({ lines }: Truth): string => ` L${lines - 1} `;
