// The command line, as data.
import { Argument, Command, CommanderError, Option } from "commander";
import packageJson from "../../package.json" with { type: "json" };
import { TOP_ORDERS, type TopOrder } from "../analysis/top-orders.ts";
import { FINDING_SEVERITIES, type FindingSeverity } from "../kinds/kind.ts";
import type { Dimension } from "../store/fields.ts";
import { helpAfter } from "./help.ts";
import {
  another,
  contextCount,
  dimensions,
  grouping,
  interval,
  moment,
  noContext,
  size,
  wholeNumber,
  year,
  zone,
} from "./option-values.ts";

export type Options = {
  query?: string[];
  search?: string[];
  since?: string;
  until?: string;
  follow?: boolean;
  tail?: number;
  keep?: number;
  sudo?: boolean;
  kubeContext?: string;
  kubeconfig?: string;
  output?: "text" | "json" | "markdown";
  count?: boolean;
  countBy?: Dimension[];
  by?: Dimension[];
  /** In milliseconds. */
  every?: number;
  sort?: "took" | TopOrder;
  limit?: number;
  context?: number;
  year?: number;
  tz?: string;
  failOn?: FindingSeverity;
  man?: boolean;
};

export const SHELLS = ["bash", "zsh", "fish"] as const;

/** The first of `history`'s inputs is its object. Those of the last three commands are just their words. */
export type Invocation = {
  command: "explore" | "report" | "diff" | "top" | "history" | "help" | "completion" | "__complete";
  inputs: string[];
  options: Options;
};

const withCommonOptions = (command: Command): Command =>
  command
    .option("-q, --query <query>", "keep the events that match", another)
    .option("-s, --search <words>", "the same, with each plain word fuzzy", another)
    .option("--since <time>", "04:19, '2026-02-26 04:19:30', ISO 8601, or 10m before the log's end", moment)
    .option("--until <time>", "the same, for the end of the range", moment)
    .option("--tail <lines>", "start at about the last N lines", wholeNumber)
    .option("--sudo", "read remote files through sudo -n")
    .option("--kube-context <name>", "the kubectl context for k8s:// inputs")
    .option("--kubeconfig <file>", "the kubeconfig for k8s:// inputs")
    .option("--year <year>", "the year in which the log begins, where it does not say", year)
    .option("--tz <zone>", "the IANA zone in which it was written, where it does not say", zone);

const withReportOptions = (command: Command): Command =>
  withCommonOptions(command)
    .addOption(new Option("-o, --output <format>", "how to write it").choices(["text", "json", "markdown"]))
    .addOption(
      new Option("--fail-on <severity>", "exit 1 if a finding is at least this bad").choices(FINDING_SEVERITIES),
    );

const withTableOptions = (command: Command): Command =>
  withCommonOptions(command)
    .addOption(new Option("-o, --output <format>", "print text, or JSON Lines").choices(["text", "json"]))
    .option("--limit <n>", "print at most N", wholeNumber);

/** A command's own options, with those that stand before its name. One that it does not take is refused. */
function optionsOf(command: Command): Options {
  const program = command.parent as Command;
  const options = command.opts();
  for (const [name, value] of Object.entries(program.opts())) {
    const [given, own] = [program, command].map((each) =>
      each.options.find((option) => option.attributeName() === name && !option.hidden),
    );
    if (!own || own.argChoices?.includes(value) === false) {
      program.error(`${given?.long}${own ? ` ${value}` : ""} does not apply to ${command.name()}`);
    }
    options[name] = Array.isArray(value) ? [...value, ...(options[name] ?? [])] : (options[name] ?? value);
  }
  return options;
}

/** Help, completion and the man page are all made from this. */
export function commandLine(name = "kaplore"): Command {
  const program = new Command(name)
    .description("Explore the logs of a Kubernetes control plane. Prints instead when the output is not a terminal.")
    .version(packageJson.version, "-V, --version", "print the version")
    .helpOption("-h, --help", "print this help")
    .exitOverride()
    .configureOutput({ outputError: () => {} })
    .enablePositionalOptions()
    .helpCommand(false);
  withCommonOptions(program)
    .argument("[input...]")
    .option("-f, --follow", "keep reading as the log grows")
    .option("--keep <size>", "how much of a live log to keep (default: 2G)", size)
    .addOption(new Option("-o, --output <format>", "print the log's own text, or JSON Lines").choices(["text", "json"]))
    .addOption(new Option("--count", "print the number of matches").conflicts(["follow", "countBy", "sort", "context"]))
    .addOption(
      new Option("--count-by <fields>", "print counts by fields or keys, largest first")
        .argParser(dimensions)
        .conflicts(["follow", "sort", "context"]),
    )
    .addOption(
      new Option("--sort <order>", "print the slowest first").choices(["took"]).conflicts(["follow", "context"]),
    )
    .option("--limit <n>", "print at most N", wholeNumber)
    .option("-C, --context <n>", "print N events before and after each match", contextCount)
    .addHelpText("after", helpAfter());
  withReportOptions(program.command("report")).description("say what went wrong").argument("[input...]");
  withReportOptions(program.command("diff"))
    .description("say what is different about a log, beside a good one")
    .argument("<baseline>")
    .argument("<input>");
  withTableOptions(program.command("top"))
    .description("say who is calling, what for, and at what cost")
    .argument("[input...]")
    .option("--by <fields>", "the fields or keys to group by, or none (default: user, or else agent)", grouping)
    .option("--every <interval>", "split each group by time, as in 1m", interval)
    .addOption(
      new Option("--sort <order>", "largest first; time is the total spent (default: count)").choices(TOP_ORDERS),
    );
  withTableOptions(program.command("history"))
    .description("list the writes to one object, and what each changed")
    .argument("<object>", "RESOURCE/[NAMESPACE/]NAME, as in deployments/shop/cart")
    .argument("[input...]");
  for (const command of program.commands) {
    command.addOption(new Option("--context <name>").argParser(noContext).hideHelp());
    command.addHelpText("after", helpAfter(command.name()));
  }
  program
    .command("completion")
    .description("print the script that completes kaplore's words in a shell")
    .addArgument(new Argument("<shell>", "the shell").choices(SHELLS));
  const topics = program.commands.map((command) => command.name());
  program
    .command("help")
    .description("print the help of a command")
    .addArgument(new Argument("[command]", "the command").choices(topics))
    .option("--man", "print the man page, as roff");
  return program;
}

/**
 * Throws commander's own error for bad usage, and also once it has printed the help or the version. As kubectl's
 * plug-in, kaplore reads the current cluster where it would otherwise read standard input.
 */
export function parseArguments(words: string[], isPlugin: boolean): Invocation {
  // These words are unfinished, and so cannot be parsed.
  if (words[0] === "__complete") return { command: "__complete", inputs: words.slice(1), options: {} };
  const program = commandLine(isPlugin ? "kubectl kaplore" : undefined);
  let chosen = program;
  for (const command of [program, ...program.commands]) {
    command.action(() => {
      chosen = command;
    });
  }
  program.parse(words, { from: "user" });
  const { args, registeredArguments } = chosen;
  const lacksInput = registeredArguments[args.length]?.variadic;
  const inputs = isPlugin && lacksInput ? [...args, "k8s://"] : args;
  if (chosen === program) return { command: "explore", inputs, options: program.opts() };
  const options = optionsOf(chosen);
  if (chosen.name() === "help" && !options.man) {
    (program.commands.find((each) => each.name() === args[0]) ?? program).outputHelp();
    throw new CommanderError(0, "commander.helpDisplayed", "");
  }
  return { command: chosen.name() as Invocation["command"], inputs, options };
}
