// JSON records that share a line, as when a write lost its newline.
import { tryJson } from "../../util/json.ts";
import { matchesAt } from "../../util/matching.ts";

/** This cannot occur inside one JSON value, whose strings have their quotes escaped. */
const JOINT = /(?<=\})[ \t]*(?=\{"[\w@])/;
const JOINT_HERE = new RegExp(JOINT.source, "y");
const COMMA = ",".charCodeAt(0);

export function hasSecondJsonRecord(line: string): boolean {
  if (line[0] !== "{") return false;
  // Every JSON record passes here, and finding the braces is several times quicker than a search for the pattern.
  for (let end = line.indexOf("}") + 1; end > 0 && end < line.length; end = line.indexOf("}", end) + 1) {
    if (line.charCodeAt(end) !== COMMA && matchesAt(JOINT_HERE, line, end))
      return tryJson(line.slice(0, end)) !== undefined;
  }
  return false;
}

export const splitJsonRecords = (line: string): string[] => line.split(JOINT);
