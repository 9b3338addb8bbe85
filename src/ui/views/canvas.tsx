// Ink lays the views out, but its last step, which merges their text into one string, builds several objects for
// every cell: 30 ms a frame at 160×45. The painter wants cells anyway, so it takes the lines from the laid-out tree.
import { PassThrough } from "node:stream";
import { Box, type DOMElement, type Instance, render } from "ink";
import { createRef, type ReactElement } from "react";
import type { Patch } from "../terminal/painter.ts";
import { linesIn } from "./rows.tsx";

function patchesOf(node: DOMElement, left: number, top: number): Patch[] {
  const x = left + (node.yogaNode?.getComputedLeft() ?? 0);
  const y = top + (node.yogaNode?.getComputedTop() ?? 0);
  const lines = linesIn.get(node);
  if (lines) return [{ x, y, lines }];
  return node.childNodes.flatMap((child) => (child.nodeName === "#text" ? [] : patchesOf(child, x, y)));
}

export class Canvas {
  readonly #root = createRef<DOMElement>();
  readonly #ink: Instance;

  constructor() {
    // Without a width of its own, Ink would run a program to ask for one.
    const unused = Object.assign(new PassThrough().resume(), { columns: 1 }) as unknown;
    this.#ink = render(null, {
      stdout: unused as NodeJS.WriteStream,
      stdin: unused as NodeJS.ReadStream,
      debug: true,
      patchConsole: false,
      isScreenReaderEnabled: false,
    });
  }

  /** Rejects if a view throws. */
  failure(): Promise<unknown> {
    return this.#ink.waitUntilExit();
  }

  close(): void {
    this.#ink.unmount();
  }

  layOut(view: ReactElement): Patch[] {
    // Placed absolutely, the view leaves Ink a page of no height to merge.
    this.#ink.rerender(
      <Box ref={this.#root} position="absolute">
        {view}
      </Box>,
    );
    return this.#root.current ? patchesOf(this.#root.current, 0, 0) : [];
  }
}
