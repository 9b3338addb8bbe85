import { Box, type DOMElement, Transform } from "ink";
import { createContext, type ReactElement, useContext } from "react";
import { clip, type Line, toAnsi } from "../text/line.ts";

/** The lines that each mounted `Rows` holds, for `Canvas` to collect. */
export const linesIn = new WeakMap<DOMElement, readonly Line[]>();

/** Whether Ink is to write the text as well as place it. `Canvas` needs only the places. */
export const InkWritesText = createContext(true);

type Props = { lines: readonly Line[]; width: number; height?: number };

/** A block of styled lines: the leaf of every view. */
export function Rows({ lines, width, height = lines.length }: Props): ReactElement {
  const shown = lines.slice(0, Math.max(0, height)).map((line) => clip(line, width));
  const register = (node: DOMElement | null): void => {
    if (node) linesIn.set(node, shown);
  };
  // Ink remembers every text that it has measured, for ever, so it is given only a stand-in to measure.
  const standIn = shown.map(() => ".").join("\n");
  const writesText = useContext(InkWritesText);
  return (
    <Box ref={register} width={width} height={height} flexShrink={0}>
      {writesText && <Transform transform={(_text, row): string => toAnsi(shown[row] ?? [])}>{standIn}</Transform>}
    </Box>
  );
}
