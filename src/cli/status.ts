// How a command that prints ends.
import { fieldLike } from "../query/near-misses.ts";
import { CUT_GZIP } from "../sources/files/errors.ts";
import { type Dimension, dimensionName, FIELDS, isField } from "../store/fields.ts";
import type { Store } from "../store/store.ts";
import { UserError } from "../util/errors.ts";

export const ERROR_STATUS = 2;

/** What was read has been printed, and each loss has been named. */
export function statusAfterPrinting(store: Store, hasMatches: boolean): number {
  const { error, losses } = store;
  if (error) throw error;
  // A gzip file that is still being written looks cut, and is documented as giving what it has.
  if (losses.some((loss) => !loss.includes(CUT_GZIP))) return ERROR_STATUS;
  return hasMatches ? 0 : 1;
}

/** Any name may be a structured key, so a mistyped field shows only once the log has been read. */
export function refuseUnknownKeys(by: readonly Dimension[], occurs: (key: Dimension) => boolean): void {
  const unknown = by.find((dimension) => !isField(dimension) && !occurs(dimension));
  if (!unknown) return;
  const name = dimensionName(unknown);
  const meant = fieldLike(name);
  const advice = meant ? `did you mean ${meant}?` : `the fields are ${FIELDS.join(", ")}`;
  throw new UserError(`${name} is not a field, nor a key of any matching event: ${advice}`);
}
