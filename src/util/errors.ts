/** A fault that the user can mend. Its message is one line that names the cause and the way out. */
export class UserError extends Error {}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));
