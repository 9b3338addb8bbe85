// One run of the user's kubectl.

import { spawn } from "node:child_process";
import { captureStderr, distinctLines, exitOf, PROMPT_MS, showOnStderr } from "../child.ts";
import { staysSilent } from "../opener.ts";

export type KubectlRun = {
  output: AsyncIterable<Buffer>;
  /** Gives the reason if it failed. */
  failure: Promise<string | undefined>;
  /** Whether kubectl is to be given up on before `next` comes. A user who was asked to sign in is given longer. */
  timesOut(next: Promise<unknown>): Promise<boolean>;
  stop(): void;
};

const TIMEOUT_MS = 30_000;
const SIGN_IN_MS = 300_000;

// A kubectl with nothing to print would never notice that kaplore had been killed. So a shell waits beside it for
// the end of a pipe that only kaplore holds, and then ends their process group.
const TETHERED = 'exec 3<&0; { read -r _ <&3; kill 0; } >/dev/null 2>&1 & exec kubectl "$@" </dev/null 3<&-';

/** kubectl's own log of its retries, which its last line repeats. */
const RETRY_LOG = /^[IWE]\d{4} .* (memcache|request|cached_discovery)\.go:\d+\]/;
const MOST_LINES = 8;

/** A credential plug-in writes its reason on the lines before kubectl's, so those are kept. */
const summarize = (stderr: string): string =>
  distinctLines(stderr)
    .filter((line) => !RETRY_LOG.test(line))
    .slice(-MOST_LINES)
    .join("; ");

/**
 * Without `onPrompt`, kubectl has the terminal, on which a credential plug-in may ask the user to sign in. With it,
 * kubectl runs in the background, and what the plug-in asks is passed on as one line.
 */
export function runKubectl(args: string[], signal: AbortSignal, onPrompt?: (text: string) => void): KubectlRun {
  const child = onPrompt
    ? spawn("/bin/sh", ["-c", TETHERED, "sh", ...args], { detached: true, signal })
    : spawn("kubectl", args, { stdio: [process.stdin.isTTY ? "inherit" : "ignore", "pipe", "pipe"], signal });
  let isSigningIn = false;
  function show(text: string): void {
    if (!onPrompt) showOnStderr(text);
    else if (summarize(text)) {
      isSigningIn = true;
      onPrompt(summarize(text));
    }
  }
  const stderr = captureStderr(child.stderr, { show, delayMs: PROMPT_MS });
  const failure = exitOf(child).then((status) => {
    stderr.stopPrompts();
    if (typeof status === "string") return status;
    return status === 0 ? undefined : summarize(stderr.text()) || "kubectl was stopped";
  });
  // Node throws away the output of a child that exits before anyone listens, so listening starts here.
  child.stdout.on("readable", () => {
    isSigningIn = false;
    stderr.stopPrompts();
  });
  return {
    output: child.stdout,
    failure,
    timesOut: async (next) =>
      onPrompt !== undefined &&
      (await staysSilent(next, TIMEOUT_MS)) &&
      (!isSigningIn || (await staysSilent(next, SIGN_IN_MS))),
    stop: () => void child.kill(),
  };
}
