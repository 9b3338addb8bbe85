// Text is coloured from the terminal's own palette and has no background, so it suits a light theme as well as a dark.

/** A set of the bits below, with at most one colour. */
export type Style = number;

export const PLAIN = 0;
export const BOLD = 1;
export const DIM = 2;
export const UNDERLINE = 4;
export const REVERSE = 8;

const COLOUR_SHIFT = 4;
export const RED = 1 << COLOUR_SHIFT;
export const GREEN = 2 << COLOUR_SHIFT;
export const AMBER = 3 << COLOUR_SHIFT;
export const MAGENTA = 4 << COLOUR_SHIFT;
export const CYAN = 5 << COLOUR_SHIFT;

export const CURSOR = CYAN | REVERSE;
export const MATCH = AMBER | REVERSE;

// Amber is the one fixed colour: many palettes' yellow cannot be read on white.
const COLOUR_CODES = ["", ";31", ";32", ";38;5;172", ";35", ";36"];
const ATTRIBUTE_CODES = [
  [BOLD, ";1"],
  [DIM, ";2"],
  [UNDERLINE, ";4"],
  [REVERSE, ";7"],
] as const;

export const withoutColour = (style: Style): Style => style & ((1 << COLOUR_SHIFT) - 1);

/** The escape sequence that sets this style, whatever came before. */
export function escapeFor(style: Style): string {
  const attributes = ATTRIBUTE_CODES.map(([bit, code]) => (style & bit ? code : "")).join("");
  return `\x1b[${style === PLAIN ? "" : 0}${attributes}${COLOUR_CODES[style >> COLOUR_SHIFT]}m`;
}
