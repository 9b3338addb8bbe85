// How a field's values are written where there is little room.

import { columnsOf } from "../../output/cells.ts";
import type { LogEvent } from "../../parse/event.ts";
import type { Field } from "../../store/fields.ts";
import type { Instance } from "../../store/instances.ts";
import { sum } from "../../util/collections.ts";
import { shortUser } from "../draw/request.ts";
import type { Results } from "./results.ts";

type WriterField = "program" | "host" | "input" | "origin";

type WriterLabels = { of(event: LogEvent, isMixed: boolean): string; widest: number };

export type Labels = { of(value: string): string; widest: number };

/** Among this many values, one is sure to fill any column. */
const MOST_MEASURED = 200;
const LONGEST_WHOLE_HOST = 8;
/** A program with less than this share of the events may have its name cut. */
const RARE_SHARE = 0.1;

export const capitalised = (word: string): string => word[0].toUpperCase() + word.slice(1);

/** These name hosts, files and pods, whose names are long and much alike. */
export const isLongName = (field: Field): boolean => field === "host" || field === "input" || field === "origin";

const SHORT_PROGRAMS: Record<string, string> = {
  "kube-apiserver": "apiserver",
  "kube-controller-manager": "ctrl-mgr",
  "cloud-controller-manager": "cloud-mgr",
  "kube-scheduler": "scheduler",
};

const shortProgram = (program: string): string =>
  Object.hasOwn(SHORT_PROGRAMS, program) ? SHORT_PROGRAMS[program] : program;

/** The values that a field has anywhere in the log. */
const namesOf = (results: Results, field: Field): string[] =>
  [...results.valuesOf(field).keys()].filter((name) => name !== null);

export const hasSeveral = (results: Results, field: Field): boolean =>
  field === "input"
    ? results.store.inputs.length > 1
    : results.cached(`several ${field}`, () => namesOf(results, field).length > 1);

export const hasSeveralInstances = (results: Results): boolean =>
  hasSeveral(results, "program") || hasSeveral(results, "host");

const EXTENSIONS = /(?<=.)(?:\.(?:log|txt|jsonl?|csv|gz))+$/;

/** Leaves out the whole words with which every name begins or ends: `kube-apiserver-cp1.log` becomes `cp1`. */
export function distinguisher(names: readonly string[]): (name: string) => string {
  const stemOf = (name: string): string => name.replace(EXTENSIONS, "");
  const stemsDiffer = new Set(names.map(stemOf)).size === names.length;
  const partsOf = (name: string): string[] => (stemsDiffer ? stemOf(name) : name).split(/([./_-])/);
  const all = names.map(partsOf);
  const shortest = all.reduce((least, parts) => Math.min(least, parts.length), Number.POSITIVE_INFINITY);
  const agreeAt = (place: number): boolean => all.every((parts) => parts.at(place) === all[0].at(place));
  let [head, tail] = [0, 0];
  // Words and separators alternate, and at least one word stays.
  const canTrim = (): boolean => all.length > 1 && head + tail + 2 < shortest;
  while (canTrim() && agreeAt(-tail - 1) && agreeAt(-tail - 2)) tail += 2;
  while (canTrim() && agreeAt(head) && agreeAt(head + 1)) head += 2;
  return (name) =>
    partsOf(name)
      .slice(head, -tail || undefined)
      .join("") || name;
}

/** Short hosts stay whole: `node-1` says more than `1`. */
const hostShortener = (hosts: readonly string[]): ((host: string) => string) =>
  hosts.every((host) => host.length <= LONGEST_WHOLE_HOST) ? String : distinguisher(hosts);

function shortenerOf(field: Field, names: () => string[]): (value: string) => string {
  if (field === "program") return shortProgram;
  if (field === "user" || field === "as") return shortUser;
  if (field === "host") return hostShortener(names());
  return isLongName(field) ? distinguisher(names()) : String;
}

export function labelsOf(results: Results, field: Field): Labels {
  return results.cached(`labels ${field}`, () => {
    const names = (): string[] => namesOf(results, field);
    const of = shortenerOf(field, names);
    if (!isLongName(field) && results.valuesOf(field).size > MOST_MEASURED)
      return { of, widest: Number.POSITIVE_INFINITY };
    return { of, widest: names().reduce((most, name) => Math.max(most, columnsOf(of(name))), 0) };
  });
}

/** `etcd cp1`, or `etcd` in a log of one host. Empty if nothing is known of it. */
export function instanceLabel(results: Results, { program, host }: Instance): string {
  const saysHost = host && (!program || hasSeveral(results, "host"));
  return [program && shortProgram(program), saysHost && labelsOf(results, "host").of(host)].filter(Boolean).join(" ");
}

/** A dump's many workloads have long names and few lines, and should not set the width of every row. */
function usualWidth(results: Results, field: WriterField): number {
  const { of, widest } = labelsOf(results, field);
  if (field !== "program") return widest;
  const least = results.store.eventCount * RARE_SHARE;
  const usual = [...results.valuesOf(field)].flatMap(([name, count]) =>
    name && count >= least ? [columnsOf(of(name))] : [],
  );
  return Math.min(widest, Math.max(SHORT_PROGRAMS["kube-apiserver"].length, ...usual));
}

/**
 * Who wrote an event, by what tells the writers apart: program and host, or else origin or input. Nothing if the log
 * has just one writer.
 */
export function writerLabels(results: Results): WriterLabels | undefined {
  const varying = (fields: readonly WriterField[]): WriterField[] =>
    fields.filter((field) => hasSeveral(results, field));
  const [byInstance, byName] = [varying(["program", "host"]), varying(["input", "origin"])];
  const fields = byInstance.length > 0 ? byInstance : byName;
  if (fields.length === 0) return undefined;
  const label = (event: LogEvent, among: WriterField[]): string =>
    among.flatMap((field) => (event[field] ? labelsOf(results, field).of(event[field]) : [])).join(" ");
  return {
    of: (event, isMixed) =>
      isMixed
        ? label(
            event,
            byInstance.filter((field) => field === "program"),
          ) || "several"
        : label(event, fields) || label(event, byName),
    widest: sum(fields, (field) => usualWidth(results, field) + 1) - 1,
  };
}
