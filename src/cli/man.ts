// The man page, made from the command line's own description.
import type { Command, Option } from "commander";
import packageJson from "../../package.json" with { type: "json" };
import { HELP_SECTIONS, type HelpSection } from "./help.ts";
import { commandLine } from "./options.ts";

/** roff would otherwise typeset these as characters that cannot be pasted into a shell. */
const GLYPHS: Record<string, string> = {
  "\\": "\\e",
  "-": "\\-",
  "'": "\\(aq",
  '"': "\\(dq",
  "~": "\\(ti",
  "^": "\\(ha",
};

const roff = (text: string): string => `\\&${text.replace(/[\\'"~^-]/g, (character) => GLYPHS[character])}`;
const bold = (text: string): string => `\\fB${roff(text)}\\fR`;
const sentence = (text: string): string => roff(text[0].toUpperCase() + text.slice(1).replace(/\.?$/, "."));

function usageOf(command: Command): string {
  const words = command.registeredArguments.map((argument) => {
    const word = argument.argChoices && argument.required ? argument.argChoices.join("|") : argument.name();
    return argument.required ? word : `[${word}${argument.variadic ? "..." : ""}]`;
  });
  const name = command.parent ? `kaplore ${command.name()}` : "kaplore";
  return `${bold(name)} ${roff([...(command.options.length > 0 ? ["[options]"] : []), ...words].join(" "))}`;
}

const optionsOf = (command: Command): Option[] => command.createHelp().visibleOptions(command);

const entryOf = (command: Command, option: Option): string =>
  `.TP\n${bold(option.flags)}\n${roff(command.createHelp().optionDescription(option))}`;

function sectionOf({ title, text, rows }: HelpSection): string[] {
  const lines = rows.map(([typed, meaning]) =>
    meaning ? `.TP\n${bold(typed)}\n${roff(meaning)}` : `.PP\n${bold(typed)}`,
  );
  return [`.SH ${title.toUpperCase()}`, ...(text ? [roff(text)] : []), ...lines];
}

function manPage(): string {
  const program = commandLine();
  const entriesOf = (command: Command): string[] => optionsOf(command).map((option) => entryOf(command, option));
  const readers = [program, ...program.commands].filter(({ options }) =>
    options.some(({ long }) => long === "--query"),
  );
  const common = entriesOf(program).filter((entry) => readers.every((command) => entriesOf(command).includes(entry)));
  const ownEntries = (command: Command): string[] => entriesOf(command).filter((entry) => !common.includes(entry));
  return [
    `.TH KAPLORE 1 "" "kaplore ${packageJson.version}" "User Commands"`,
    ".nh\n.ad l",
    `.SH NAME\nkaplore \\- ${packageJson.description[0].toLowerCase()}${packageJson.description.slice(1)}`,
    `.SH SYNOPSIS\n${[program, ...program.commands].map(usageOf).join("\n.br\n")}`,
    `.SH DESCRIPTION\n${sentence(program.description())}`,
    `.PP\n${bold("kubectl kaplore")} is the same program, but reads ${bold("k8s://")} when it is given no input.`,
    ".SH OPTIONS\n.SS For every command that reads logs",
    ...common,
    ".SS With no command",
    ...ownEntries(program),
    ".SH COMMANDS",
    ...program.commands.flatMap((command) => [
      `.SS ${command.name()}`,
      sentence(command.description()),
      ...ownEntries(command),
    ]),
    ...HELP_SECTIONS.flatMap(sectionOf),
    ".SH SEE ALSO\n.BR kubectl (1),\n.BR ssh (1)\n",
  ].join("\n");
}

export function printManPage(): number {
  process.stdout.write(manPage());
  return 0;
}
