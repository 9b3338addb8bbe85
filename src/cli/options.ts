// The command line, as data.
import { Command, Option } from "commander";
import packageJson from "../../package.json" with { type: "json" };
import { TOP_ORDERS, type TopOrder } from "../analysis/top-orders.ts";
import { FINDING_SEVERITIES, type FindingSeverity } from "../kinds/kind.ts";
import type { Dimension } from "../store/fields.ts";
import { another, dimensions, grouping, interval, moment, size, wholeNumber, year, zone } from "./option-values.ts";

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
};

/** The first of `history`'s inputs is its object. */
export type Invocation = {
  command: "explore" | "report" | "diff" | "top" | "history";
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
      each.options.find((option) => option.attributeName() === name),
    );
    if (!own || own.argChoices?.includes(value) === false) {
      program.error(`${given?.long}${own ? ` ${value}` : ""} does not apply to ${command.name()}`);
    }
    options[name] = Array.isArray(value) ? [...value, ...(options[name] ?? [])] : (options[name] ?? value);
  }
  return options;
}

const EXAMPLES = `
An input is a file (plain or gzip), a directory, - or a pipe, [user@]host:path, or
k8s://namespace/pod[/container]. Several inputs are merged by time.

Query terms, joined by AND unless OR, NOT or brackets say otherwise:
  webhook  "connection refused"  ~webhok  re:"lease.*lock"  -term
  severity:warning,error  ns:kube-*  component:etcd  verb:LIST  code:5xx
  took>1s  since:04:19  until:04:20  during:04:19:39  is:trace  service=shop/cart
  program:etcd  user:bob  name:cart  code>=400  is:write  objectRef.name=cart

Examples:
  kaplore apiserver.log                          explore; ? lists the keys
  kaplore report apiserver.log                   what went wrong
  kaplore diff good.log bad.log                  what is different about the bad run
  kaplore top --by user,verb audit.log           who is calling, and at what cost
  kaplore history deploy/shop/cart audit.log     who changed this
  kaplore -q 'took>1s' --sort took --limit 5 apiserver.log
  kaplore -q severity:error --count-by component apiserver.log
  kaplore -f --sudo 'admin@cp1:/var/log/pods/kube-system_kube-apiserver-*/*/*.log'
  kaplore -f 'k8s://kube-system/kube-apiserver-*'

Exit status: 0; 1 if a query matched nothing or --fail-on was met; 2 on an error.`;

/** Throws commander's own error for bad usage, and also once it has printed the help or the version. */
export function parseArguments(words: string[]): Invocation {
  let invocation: Invocation | undefined;
  const program = new Command("kaplore")
    .description("Explore a Kubernetes API server log. Prints instead when the output is not a terminal.")
    .version(packageJson.version)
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
    .option("-C, --context <n>", "print N events before and after each match", wholeNumber)
    .addHelpText("after", EXAMPLES)
    .action((inputs: string[], options: Options) => {
      invocation = { command: "explore", inputs, options };
    });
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
    command.action(() => {
      invocation = {
        command: command.name() as Invocation["command"],
        inputs: command.args,
        options: optionsOf(command),
      };
    });
  }
  program.parse(words, { from: "user" });
  return invocation as Invocation;
}
