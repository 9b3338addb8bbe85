/** A fault that the user can mend. Its message is one line that names the cause and the way out. */
export class UserError extends Error {
  override name = "UserError";
}

/** Each bundle has a class of its own, so `instanceof` cannot tell. */
export const isUserError = (error: unknown): error is UserError => error instanceof Error && error.name === "UserError";

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));
