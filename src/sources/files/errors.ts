// Why a file gives no text, or not all of it. Each message completes a sentence that starts with the file's name.

/** The file is there, and refuses or fails. */
export class Unreadable extends Error {}

/** It holds something else, such as a program. */
export class NotText extends Unreadable {}

/** It is cut or damaged. This is thrown after all that could be read. */
export class Damaged extends Unreadable {}

/** It is past a stated limit, which ends the run. */
export class TooLarge extends Error {}

/** For a look at a file that is not yet being read in earnest: one that refuses has nothing to show. */
export function ignoreUnreadable(error: unknown): undefined {
  if (!(error instanceof Unreadable)) throw error;
}

export const CUT_GZIP = "is a gzip file that was cut short";
