// Answers a shell that asks how a word may go on, in the form that kubectl asks of its plug-ins: a line for each
// candidate, with a tab before its description, and then a colon and the sum of some directives.
import { spawnSync } from "node:child_process";
import type { Command, Option } from "commander";
import { FIELD_TABLE, FIELDS, fieldNamed } from "../store/fields.ts";
import { TRAIT_NAMES } from "../store/traits.ts";
import { printable } from "../util/printable.ts";
import { commandLine } from "./options.ts";

const NO_SPACE = 2;
const NO_FILES = 4;

type WordCandidate = { word: string; description?: string };
type Offer = { candidates: WordCandidate[]; hasFiles: boolean };

/** The words before the one that is being typed. `pending` is an option that still lacks its value. */
type TypedLine = {
  command: Command;
  operands: number;
  values: Map<string, string>;
  pending?: Option;
  takesOptions: boolean;
};

const after = (head: string, words: readonly string[]): WordCandidate[] => words.map((word) => ({ word: head + word }));

/** Offers these in place of the last of a list. */
const listed = (typed: string, words: readonly string[]): WordCandidate[] => after(typed.replace(/[^,:]*$/, ""), words);

function queryTerms(typed: string): WordCandidate[] {
  const [, head, name] = /^(.*?)(?:(\w+):[\w,]*|\w*)$/s.exec(typed) ?? [];
  if (!name)
    return after(
      head,
      [...FIELDS, "is"].map((field) => `${field}:`),
    );
  const field = fieldNamed(name);
  return listed(typed, name === "is" ? TRAIT_NAMES : ((field && FIELD_TABLE[field].choices) ?? []));
}

/** This reads the kubeconfig, and asks no cluster. */
function kubeContexts(kubeconfig: string | undefined): string[] {
  const args = ["config", "get-contexts", "--output=name", ...(kubeconfig ? [`--kubeconfig=${kubeconfig}`] : [])];
  return spawnSync("kubectl", args, { encoding: "utf8" }).stdout?.split("\n").filter(Boolean) ?? [];
}

/** For options that have no fixed choices. */
const VALUES: Record<string, (typed: string, line: TypedLine) => WordCandidate[]> = {
  query: queryTerms,
  search: queryTerms,
  countBy: (typed) => listed(typed, FIELDS),
  by: (typed) => listed(typed, FIELDS),
  tz: () => after("", ["UTC", ...Intl.supportedValuesOf("timeZone")]),
  kubeContext: (_, { values }) => after("", kubeContexts(values.get("kubeconfig"))),
};

function offerOfValues(option: Option, typed: string, line: TypedLine): Offer {
  const candidates = VALUES[option.attributeName()]?.(typed, line) ?? after("", option.argChoices ?? []);
  return { candidates, hasFiles: option.flags.endsWith("<file>") };
}

/** The option that takes a value in this word or the next, and the text before that value. */
function optionIn(word: string, { options }: Command): { option?: Option; head: string } {
  const [head] = /^--[\w-]+=?|^-\w+$/.exec(word) ?? [""];
  // In a run of short options such as -fq, the last takes the value.
  const flag = head.startsWith("--") ? head.replace("=", "") : `-${head.slice(-1)}`;
  return { option: options.find(({ long, short, required }) => required && (flag === long || flag === short)), head };
}

function readLine(words: readonly string[]): TypedLine {
  const line: TypedLine = { command: commandLine(), operands: 0, values: new Map(), takesOptions: true };
  for (const word of words) {
    const subcommand = line.operands === 0 && line.command.commands.find((command) => command.name() === word);
    if (line.pending) {
      line.values.set(line.pending.attributeName(), word);
      line.pending = undefined;
    } else if (line.takesOptions && word === "--") line.takesOptions = false;
    else if (line.takesOptions && /^-./.test(word)) {
      const { option, head } = optionIn(word, line.command);
      if (option && head.endsWith("=")) line.values.set(option.attributeName(), word.slice(head.length));
      else line.pending = option;
    } else if (subcommand) line.command = subcommand;
    else line.operands++;
  }
  return line;
}

function offerOfOperands({ command, operands }: TypedLine): Offer {
  const all = command.registeredArguments;
  const argument = all[operands] ?? all.find(({ variadic }) => variadic);
  const commands = operands === 0 ? command.commands : [];
  return {
    candidates: [
      ...commands.map((each) => ({ word: each.name(), description: each.description() })),
      ...after("", argument?.argChoices ?? []),
    ],
    hasFiles: argument !== undefined && ["input", "baseline"].includes(argument.name()),
  };
}

function offerFor(typed: string, line: TypedLine): Offer {
  const { command, pending, takesOptions } = line;
  if (pending) return offerOfValues(pending, typed, line);
  if (!takesOptions || !typed.startsWith("-")) return offerOfOperands(line);
  const { option, head } = optionIn(typed, command);
  if (option && head.endsWith("=")) {
    const { candidates, hasFiles } = offerOfValues(option, typed.slice(head.length), line);
    return { candidates: candidates.map(({ word }) => ({ word: head + word })), hasFiles };
  }
  const options = command.createHelp().visibleOptions(command);
  return { candidates: options.map(({ long = "", description }) => ({ word: long, description })), hasFiles: false };
}

/** The last word is the one that is being typed, and may be empty. */
export function printCompletions(words: string[]): number {
  const typed = words.at(-1) ?? "";
  const { candidates, hasFiles } = offerFor(typed, readLine(words.slice(0, -1)));
  const fitting = candidates.filter(({ word }) => word.startsWith(typed) && word === printable(word));
  const isUnfinished = fitting.length > 0 && fitting.every(({ word }) => word.endsWith(":"));
  const lines = fitting.map(({ word, description }) => (description ? `${word}\t${description}\n` : `${word}\n`));
  process.stdout.write(`${lines.join("")}:${(hasFiles ? 0 : NO_FILES) + (isUnfinished ? NO_SPACE : 0)}\n`);
  return 0;
}
