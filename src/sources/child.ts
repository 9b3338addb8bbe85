import type { Readable } from "node:stream";

const KEPT_CHARACTERS = 4096;

/** Keeps a child's standard error off the screen. The function that it returns gives the last line so far. */
export function complaintOf(child: { stderr: Readable }): () => string {
  let text = "";
  child.stderr.setEncoding("utf8").on("data", (more: string) => {
    text = (text + more).slice(-KEPT_CHARACTERS);
  });
  return () => (text.trim().split("\n").at(-1) ?? "").trim();
}
