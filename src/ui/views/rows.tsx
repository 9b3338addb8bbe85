import { Box, type DOMElement } from "ink";
import type { ReactElement } from "react";
import { clip, type Line } from "../text/line.ts";

/** The lines that each mounted `Rows` holds, for `Canvas` to collect. */
export const linesIn = new WeakMap<DOMElement, readonly Line[]>();

type RowsProps = { lines: readonly Line[]; width: number; height?: number };

/** A block of styled lines: the leaf of every view. Ink only places it. */
export function Rows({ lines, width, height = lines.length }: RowsProps): ReactElement {
  const shown = lines.slice(0, Math.max(0, height)).map((line) => clip(line, width));
  const register = (node: DOMElement | null): void => {
    if (node) linesIn.set(node, shown);
  };
  return <Box ref={register} width={width} height={height} flexShrink={0} />;
}
