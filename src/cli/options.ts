// The command line, as data.
import { Command, InvalidArgumentError, Option } from "commander";
import packageJson from "../../package.json" with { type: "json" };
import { FINDING_SEVERITIES, type FindingSeverity } from "../analysis/findings/finding.ts";
import { FIELDS, type Field, fieldNamed } from "../query/grammar.ts";
import { parseMoment } from "../query/moment.ts";
import { messageOf } from "../util/errors.ts";

export type Options = {
  query?: string[];
  search?: string[];
  since?: string;
  until?: string;
  follow?: boolean;
  tail?: number;
  keep?: number;
  sudo?: boolean;
  output?: "text" | "json" | "markdown";
  count?: boolean;
  countBy?: Field;
  sort?: "took";
  limit?: number;
  context?: number;
  year?: number;
  tz?: string;
  failOn?: FindingSeverity;
};

export type Invocation = { command: "explore" | "report" | "diff"; inputs: string[]; options: Options };

function refuse(reason: string): never {
  throw new InvalidArgumentError(reason);
}

const another = (value: string, earlier: string[] = []): string[] => [...earlier, value];
const wholeNumber = (text: string): number => (/^\d+$/.test(text) ? Number(text) : refuse("Give a whole number."));
const year = (text: string): number =>
  /^(?:19[7-9]|2\d\d)\d$/.test(text) ? Number(text) : refuse("Give a year such as 2026.");
const field = (text: string): Field => fieldNamed(text) ?? refuse(`Give one of ${FIELDS.join(", ")}.`);

function size(text: string): number {
  const [, amount, unit] = /^(\d+(?:\.\d+)?) ?([kmgt])i?b?$/i.exec(text) ?? refuse("Give a size such as 500M or 4G.");
  return Number(amount) * 1024 ** ("kmgt".indexOf(unit.toLowerCase()) + 1) || refuse("Give a size above zero.");
}

function moment(text: string): string {
  try {
    parseMoment(text);
    return text;
  } catch (error) {
    return refuse(`${messageOf(error).replace("expected", "Give")}.`);
  }
}

function zone(text: string): string {
  try {
    return new Intl.DateTimeFormat("en", { timeZone: text }).resolvedOptions().timeZone;
  } catch {
    return refuse("Give an IANA zone such as Europe/Paris or UTC.");
  }
}

const withCommonOptions = (command: Command): Command =>
  command
    .option("-q, --query <query>", "keep the events that match", another)
    .option("-s, --search <words>", "the same, with each plain word fuzzy", another)
    .option("--since <time>", "04:19, '2026-02-26 04:19:30', ISO 8601, or 10m before the log's end", moment)
    .option("--until <time>", "the same, for the end of the range", moment)
    .option("--tail <lines>", "start at about the last N lines", wholeNumber)
    .option("--sudo", "read remote files through sudo -n")
    .option("--year <year>", "the year in which the log begins, where it does not say", year)
    .option("--tz <zone>", "the IANA zone in which it was written, where it does not say", zone);

const withReportOptions = (command: Command): Command =>
  withCommonOptions(command)
    .addOption(new Option("-o, --output <format>", "how to write it").choices(["text", "json", "markdown"]))
    .addOption(
      new Option("--fail-on <severity>", "exit 1 if a finding is at least this bad").choices(FINDING_SEVERITIES),
    );

const EXAMPLES = `
An input is a file (plain or gzip), a directory, - or a pipe, [user@]host:path, or
k8s://namespace/pod[/container]. Several inputs are merged by time.

Query terms, joined by AND:
  webhook  "connection refused"  ~webhok  re:"lease.*lock"  -term
  severity:warning,error  ns:kube-*  component:etcd  verb:LIST  code:5xx
  took>1s  since:04:19  until:04:20  during:04:19:39  is:trace  service=shop/cart

Examples:
  kaplore apiserver.log                          explore; ? lists the keys
  kaplore report apiserver.log                   what went wrong
  kaplore diff good.log bad.log                  what is different about the bad run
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
    .addOption(new Option("--count", "print the number of matches").conflicts(["follow", "countBy"]))
    .addOption(new Option("--count-by <field>", "print counts, largest first").argParser(field).conflicts("follow"))
    .addOption(
      new Option("--sort <order>", "print the slowest first").choices(["took"]).conflicts(["follow", "context"]),
    )
    .option("--limit <n>", "print at most N", wholeNumber)
    .option("-C, --context <n>", "print N events before and after each match", wholeNumber)
    .addHelpText("after", EXAMPLES)
    .action((inputs: string[], options: Options) => {
      invocation = { command: "explore", inputs, options };
    });
  withReportOptions(program.command("report"))
    .description("say what went wrong")
    .argument("[input...]")
    .action((inputs: string[], options: Options) => {
      invocation = { command: "report", inputs, options: { ...program.opts(), ...options } };
    });
  withReportOptions(program.command("diff"))
    .description("say what is different about a log, beside a good one")
    .argument("<baseline>")
    .argument("<input>")
    .action((baseline: string, input: string, options: Options) => {
      invocation = { command: "diff", inputs: [baseline, input], options: { ...program.opts(), ...options } };
    });
  program.parse(words, { from: "user" });
  return invocation as Invocation;
}
