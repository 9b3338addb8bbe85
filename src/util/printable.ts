// C0 and C1 controls drive a terminal, and the bidirectional overrides reorder what it shows.
const UNSAFE = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;

function spelledOut(character: string): string {
  const code = character.charCodeAt(0);
  if (code < 0x80) return `^${String.fromCharCode(code ^ 0x40)}`;
  return `\\u${code.toString(16).padStart(4, "0")}`;
}

/** Spells out whatever a terminal would obey (`^[` for Escape). Tabs and newlines stay. */
export const printable = (text: string): string => text.replace(UNSAFE, spelledOut);

/** JSON leaves these as they are, and a terminal would obey them. */
export const safeJson = (json: string): string =>
  json.replace(
    /[\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g,
    (unsafe) => `\\u${unsafe.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
