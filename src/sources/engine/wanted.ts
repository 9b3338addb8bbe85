// What the command line tells a log engine to fetch.
import type { Severity } from "../../decode/format.ts";
import type { TimeBound } from "../../util/moments.ts";
import type { PartRequest } from "./overview.ts";

/**
 * Every event that the command needs passes all of these, and kaplore's own filter runs afterwards. So a source may
 * ignore any part, and must never narrow one. They describe events: a trace is wanted whole if any line of it is.
 */
export type Wanted = {
  /** `rangeToFetch` reads these. */
  bounds?: TimeBound[];
  /** The zone of bounds that name none, if the user gave it. */
  tz?: string;
  /** The event's program is one of these. They are in lower case, and `*` stands for any text. */
  programs?: string[];
  /** The same for its host. */
  hosts?: string[];
  /** Its severity is one of these. A line with no klog header may have any. */
  severities?: Severity[];
  /** Each is in some line of it, in any letter case, perhaps within a longer word. They match `[a-z0-9_.:-]{3,}`. */
  words?: string[];
  /** Reading will stop after this many matches, so it is best begun with small pages. */
  limit?: number;
  /** The screen takes a large range a part at a time, from a source that gives an overview of the rest. */
  part?: PartRequest;
};
