// What a list or a table says when it has no rows.
import { nearMissText } from "../../query/near-misses.ts";
import { gap, type Line, span } from "../text/line.ts";
import { AMBER, DIM } from "../text/style.ts";
import { wrap } from "../text/wrap.ts";
import { capitalised } from "./labels.ts";
import type { Results } from "./results.ts";

/** The reason, and what the query probably meant if it just misses. */
export function emptyLines(results: Results, reason: string, width: number): Line[] {
  const misses = results.cached("near misses", () => results.matches.findNearMisses());
  const said = [span(reason, DIM), ...misses.map((miss) => span(capitalised(nearMissText(miss)), AMBER))];
  return [[], ...said.flatMap((text) => wrap([text], width - 3)).map((row) => [gap(2), ...row])];
}
