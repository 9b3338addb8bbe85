/** One word for a POSIX shell, whatever it holds. */
export const shellWord = (text: string): string =>
  /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;

/** As `shellWord`, for a command that is pasted: a control character would act as a key, so printf makes it. */
export function pastableWord(text: string): string {
  const printed = (run: string): string =>
    `"$(printf '${[...Buffer.from(run)].map((byte) => `\\${byte.toString(8).padStart(3, "0")}`).join("")}')"`;
  // A newline stays in its quotes, where the shell only waits for more. $(…) would drop it.
  const parts = text.split(/((?:(?!\n)[\p{Cc}\p{Bidi_Control}])+)/u);
  return parts.map((part, index) => (index % 2 === 1 ? printed(part) : part && shellWord(part))).join("") || "''";
}
