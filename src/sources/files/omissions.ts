// What was left out of a directory or an archive, to be told in a few lines however many files there are.

import { basename } from "node:path";
import { tellingNames } from "./layouts.ts";

const EXAMPLES = 3;

/** As in `a, b, c and 12 more`. */
export function someOf(names: readonly string[]): string {
  const examples = [...new Set(names)].slice(0, EXAMPLES);
  const rest = names.length - examples.length;
  return examples.join(", ") + (rest > 0 ? ` and ${rest} more` : "");
}

export class Omissions {
  /** The names of the files that are not logs. */
  readonly skipped: string[] = [];
  /** The logs that were left out because another holds all their lines. */
  readonly copies: string[] = [];
  /** What may be a log, and could not be read. */
  readonly losses: { path: string; text: string }[] = [];

  constructor(private readonly prefix: string) {}

  skip(path: string): void {
    this.skipped.push(basename(path));
  }

  skipCopy(path: string): void {
    this.copies.push(tellingNames(path)[0] ?? basename(path));
  }

  lose(path: string, reason: string): void {
    this.losses.push({ path, text: `${this.prefix}${path} ${reason}` });
  }

  get notes(): string[] {
    const { skipped, copies } = this;
    return [
      ...(skipped.length > 0 ? [`skipped, as not logs: ${someOf(skipped)}`] : []),
      ...(copies.length > 0 ? [`read once, though present twice: ${someOf(copies)}`] : []),
    ];
  }
}
