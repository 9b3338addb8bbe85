// Running the user's kubectl.

import { spawn } from "node:child_process";
import { text } from "node:stream/consumers";
import { complaintOf } from "../child.ts";

export type KubectlRun = {
  output: AsyncIterable<Buffer>;
  /** Gives kubectl's complaint if it failed. */
  failure: Promise<string | undefined>;
  stop(): void;
};

export type Pod = {
  metadata: { name: string; namespace: string; uid?: string; annotations?: Record<string, string> };
  spec: { containers: { name: string }[]; initContainers?: { name: string }[] };
  status?: { phase?: string; containerStatuses?: { name: string; restartCount?: number }[] };
};

const LIST_TIMEOUT_MS = 30_000;

// A kubectl with nothing to print would never notice that kaplore had been killed. So a shell waits beside it for
// the end of a pipe that only kaplore holds, and then ends their process group.
const TETHERED = 'exec 3<&0; { read -r _ <&3; kill 0; } >/dev/null 2>&1 & exec kubectl "$@" </dev/null 3<&-';

/** Only an `interactive` run has the terminal, on which a credential plugin may ask the user to log in. */
export function kubectl(args: string[], signal: AbortSignal, interactive = false): KubectlRun {
  const child = interactive
    ? spawn("kubectl", args, { stdio: [process.stdin.isTTY ? "inherit" : "ignore", "pipe", "pipe"], signal })
    : spawn("/bin/sh", ["-c", TETHERED, "sh", ...args], { detached: true, signal });
  const complaint = complaintOf(child);
  const failure = new Promise<string | undefined>((resolve) => {
    child.on("error", (error: NodeJS.ErrnoException) =>
      resolve(error.code === "ENOENT" ? "kubectl is not installed" : error.message),
    );
    child.on("close", (code) => resolve(code === 0 ? undefined : complaint() || "kubectl was stopped"));
  });
  // Node throws away the output of a child that exits before anyone listens, so listening starts here.
  child.stdout.on("readable", () => {});
  return { output: child.stdout, failure, stop: () => void child.kill() };
}

/** The pods of a namespace, or of all, or else kubectl's complaint. */
export async function listPods(
  { namespace, name }: { namespace?: string; name?: string },
  signal: AbortSignal,
  interactive = false,
): Promise<Pod[] | string> {
  const scope = namespace ? `--namespace=${namespace}` : "--all-namespaces";
  const only = name ? [`--field-selector=metadata.name=${name}`] : [];
  const run = kubectl(["get", "pods", scope, ...only, "--output=json"], signal, interactive);
  const timer = interactive ? undefined : setTimeout(run.stop, LIST_TIMEOUT_MS);
  const [json, failure] = await Promise.all([text(run.output), run.failure]).finally(() => clearTimeout(timer));
  return failure ?? (JSON.parse(json) as { items: Pod[] }).items;
}

/** Whether the server says outright that the user may not read this pod's log. */
export async function forbidsLog({ metadata }: Pod, signal: AbortSignal): Promise<boolean> {
  const subject = [`pods/${metadata.name}`, "--subresource=log", `--namespace=${metadata.namespace}`];
  return /^no\b/.test(await text(kubectl(["auth", "can-i", "get", ...subject], signal).output));
}
