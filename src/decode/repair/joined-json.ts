// JSON records that share a line, as when a write lost its newline.
import { tryJson } from "../../util/json.ts";

/** This cannot occur inside one JSON value, whose strings have their quotes escaped. */
const JOINT = /\}[ \t]*\{"[\w@]/;
const JOINTS = /(?<=\})[ \t]*(?=\{"[\w@])/;

export function hasSecondJsonRecord(line: string): boolean {
  const joint = line[0] === "{" ? line.search(JOINT) : -1;
  return joint >= 0 && tryJson(line.slice(0, joint + 1)) !== undefined;
}

export const splitJsonRecords = (line: string): string[] => line.split(JOINTS);
