import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

/** Where a program is, or undefined with a word on what is skipped. CI sets KAPLORE_REQUIRE_TOOLS to forbid that. */
export function findTool(name: string): string | undefined {
  const directories = [...(process.env.PATH ?? "").split(delimiter), "/usr/sbin"];
  const path = directories.map((directory) => join(directory, name)).find(existsSync);
  if (path) return path;
  if (process.env.KAPLORE_REQUIRE_TOOLS === "1") throw new Error(`${name} is required but is not installed`);
  process.stderr.write(`Skipping the tests that need ${name}, which is not installed.\n`);
  return undefined;
}
