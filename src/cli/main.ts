import { constants } from "node:os";
import { basename } from "node:path";
import { CommanderError } from "commander";
import { columnsOf } from "../output/cells.ts";
import { QueryError } from "../query/grammar.ts";
import { messageOf, UserError } from "../util/errors.ts";
import { printable } from "../util/printable.ts";
import { type Invocation, parseArguments } from "./options.ts";
import { flushed, say, watchOutput } from "./output.ts";
import { ERROR_STATUS } from "./status.ts";

function wantsScreen({ command, options }: Invocation): boolean {
  const { output, count, countBy, sort, limit, context } = options;
  const asksToPrint = [output, count, countBy, sort, limit, context].some((option) => option !== undefined);
  return command === "explore" && !asksToPrint && process.stdout.isTTY && process.env.TERM !== "dumb";
}

async function printed({ command, inputs, options }: Invocation): Promise<number> {
  // Left to itself a signal would skip the exit hooks, which end any ssh or kubectl.
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
    process.on(signal, () => process.exit(128 + constants.signals[signal]));
  }
  process.on("uncaughtException", (error) => process.exit(statusAfter(error)));
  watchOutput((error) => {
    say(`cannot write the output: ${error.message}`);
    process.exit(ERROR_STATUS);
  });
  if (command === "help") return (await import("./man.ts")).printManPage();
  if (command === "completion") return (await import("./completion-scripts.ts")).printScript(inputs[0]);
  if (command === "__complete") return (await import("./complete.ts")).printCompletions(inputs);
  if (command === "top" || command === "history") return (await import("./requests.ts"))[command](inputs, options);
  if (command === "report") return (await import("./report.ts")).report(inputs, options);
  if (command === "diff") return (await import("./diff.ts")).diff(inputs, options);
  return (await import("./print.ts")).print(inputs, options);
}

/** The query, with carets beneath its fault. */
function pointedAt({ query, start, end }: QueryError): string {
  const [before, fault, after] = [query.slice(0, start), query.slice(start, end), query.slice(end)].map((text) =>
    printable(text).replace(/\s/g, " "),
  );
  return `  ${before}${fault}${after}\n  ${" ".repeat(columnsOf(before))}${"^".repeat(columnsOf(fault))}\n`;
}

function statusAfter(error: unknown): number {
  if (error instanceof CommanderError && error.exitCode === 0) return 0;
  if (error instanceof CommanderError) say(`${error.message.replace(/^error: /, "")} (see kaplore --help)`);
  else say(error instanceof UserError ? error.message : `unexpected failure: ${messageOf(error)}`);
  if (error instanceof QueryError && process.stderr.isTTY) process.stderr.write(pointedAt(error));
  return ERROR_STATUS;
}

/** Gives the exit status, or nothing if the screen is up and will exit by itself. */
async function run(): Promise<number | undefined> {
  const invocation = parseArguments(process.argv.slice(2), basename(process.argv[1]).startsWith("kubectl-"));
  if (!wantsScreen(invocation)) return printed(invocation);
  await (await import("./screen.ts")).showScreen(invocation.inputs, invocation.options);
  return undefined;
}

async function exitWith(status: number | undefined): Promise<void> {
  if (status === undefined) return;
  await flushed();
  process.exit(status);
}

// This stands only if the work stalls, as every other way out gives a status of its own.
process.exitCode = ERROR_STATUS;
void run().catch(statusAfter).then(exitWith);
