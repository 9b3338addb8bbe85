// Finds the outermost wrapper of a line.

import { matchesAt } from "../../util/matching.ts";
import type { Format } from "../format.ts";
import { formatAt } from "../header.ts";
import { isTraceLine } from "../lines.ts";
import { originOf, writesOneLineRecords } from "../origin.ts";
import { K0S_WRAPPER } from "./k0s.ts";
import type { Layer, Wrapper } from "./layer.ts";
import { ENVELOPE_WRAPPER } from "./open-envelope.ts";
import { indentWrapper, type Prefix, prefixWrapper } from "./prefix.ts";
import { PREFIXES } from "./prefixes.ts";

/** How many ambiguous wrappers may lie between the start of a line and the record that proves them. */
const MAX_AMBIGUOUS = 4;

const WRAPPERS: readonly Wrapper[] = [ENVELOPE_WRAPPER, ...PREFIXES.map(prefixWrapper)];
const FIXED_WRAPPERS = [...WRAPPERS, K0S_WRAPPER];

/** The same in every thread. Indentation, which is made for each paste, has -1. */
export const idOfWrapper = (wrapper: Wrapper): number => FIXED_WRAPPERS.indexOf(wrapper);
export const wrapperWithId = (id: number): Wrapper => FIXED_WRAPPERS[id];

const anyOf = (prefixes: readonly Prefix[]): RegExp =>
  new RegExp(["^\\{", ...prefixes.map(({ pattern }) => pattern.source)].join("|"), "y");

// These rule out most lines in one step.
const ANY_WRAPPER = anyOf(PREFIXES);
const ANY_SURE_WRAPPER = anyOf(PREFIXES.filter(({ ambiguous, sureIf }) => !ambiguous || sureIf));

/** For a log of no known format, whose every line may begin with something like an ambiguous wrapper. */
export const isWorthUnwrapping = (line: string): boolean =>
  line.includes(".go:") || matchesAt(ANY_SURE_WRAPPER, line, 0);

/** Words such as `Error: ` begin a record, but are too common inside one to prove a wrapper there. */
function isRecord(text: string, insideRecord: boolean): boolean {
  const format = formatAt(text, 0);
  if (!insideRecord) return format !== undefined || isTraceLine(text);
  return format !== undefined && format !== "plain" && format !== "go";
}

/** The keys with which the programs themselves begin a JSON record. A shipper that merges its own puts those first. */
const OWN_START = /\{"(?:ts|level|kind)":/y;
const isShipped = (line: string): boolean =>
  line[0] === "{" && !matchesAt(OWN_START, line, 0) && line.includes('"kubernetes"');

/** The wrapper of a line that has a header of this format, if that header is a wrapper's and not the record's. */
export function findLayerInRecord(line: string, format: Format): Layer | undefined {
  if (format === "logrus") return K0S_WRAPPER.unwrap(line);
  if (format !== "kernel") return isShipped(line) ? ENVELOPE_WRAPPER.unwrap(line) : undefined;
  // Without a host's name, journalctl's `short-monotonic` differs from dmesg only in what its lines hold.
  const layer = findLayer(line, true);
  return layer && (layer.source === "kernel" || isRecord(layer.text, true)) ? layer : undefined;
}

/** Whether a record, or a fragment that may be one, lies inside this and any further wrappers. */
export function holdsRecord(layer: Layer | undefined, depth = 0): boolean {
  if (!layer || depth >= MAX_AMBIGUOUS) return false;
  const { text, partial, isEvent, source, wrapper } = layer;
  if (partial || isEvent || isRecord(text, false)) return true;
  return writesOneLineRecords(originOf(wrapper.writerOf(source), "")) || holdsRecord(findLayer(text, true), depth + 1);
}

/**
 * The wrapper round a line that has no header. `insideRecord` says that the line would otherwise
 * continue a record, in which a line behind a tab is a quotation, whatever it looks like.
 */
export function findLayer(line: string, insideRecord: boolean, depth = 0): Layer | undefined {
  if (depth >= MAX_AMBIGUOUS || isTraceLine(line) || (line[0] === "\t" && (insideRecord || depth > 0)))
    return undefined;
  const believed = (layer: Layer | undefined): Layer | undefined =>
    layer && (!layer.ambiguous || isRecord(layer.text, insideRecord) || findLayer(layer.text, insideRecord, depth + 1))
      ? layer
      : undefined;
  for (const wrapper of matchesAt(ANY_WRAPPER, line, 0) ? WRAPPERS : []) {
    const layer = believed(wrapper.unwrap(line));
    if (layer) return layer;
  }
  return believed(indentWrapper(line)?.unwrap(line));
}
