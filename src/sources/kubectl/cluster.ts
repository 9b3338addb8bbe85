// The cluster of one kubectl context, which stays the same whatever later happens to the kubeconfig.

import { text } from "node:stream/consumers";
import type { Context } from "../opener.ts";
import { type Kubeconfig, serverOf } from "./kubeconfig.ts";
import { type KubectlRun, runKubectl } from "./kubectl.ts";
import type { Pod } from "./pod.ts";

/** Where to look for pods: a part that is left out means all. */
export type PodScope = { namespace?: string; name?: string };

type KubectlReply = { output: string; failure?: string };

const POD_NOT_FOUND = /\(NotFound\): (pods|namespaces) "/;

export class Cluster {
  private readonly flags: string[] = [];
  /** As it was at the start. */
  config: Kubeconfig = {};
  /** Until the screen may have opened, kubectl has the terminal. */
  private hasTerminal = true;
  private readonly promptListeners = new Set<(text: string) => void>();

  private constructor(private readonly signal: AbortSignal) {}

  static async open({ kubeconfig, kubeContext, signal }: Context): Promise<Cluster> {
    const cluster = new Cluster(signal);
    if (kubeconfig) cluster.flags.push(`--kubeconfig=${kubeconfig}`);
    if (kubeContext) cluster.flags.push(`--context=${kubeContext}`);
    // Inside a pod there is no context, and kubectl uses the pod's service account.
    cluster.config = await cluster.readConfig();
    const context = cluster.config["current-context"];
    if (context && !kubeContext) cluster.flags.push(`--context=${context}`);
    return cluster;
  }

  leaveTerminal(): void {
    this.hasTerminal = false;
  }

  /** Tells one of the listeners what a credential plug-in asks after the terminal was left. */
  watchPrompts(listener: (text: string) => void, signal: AbortSignal): void {
    this.promptListeners.add(listener);
    signal.addEventListener("abort", () => this.promptListeners.delete(listener));
  }

  run(args: string[], signal = this.signal): KubectlRun {
    const onPrompt = (prompt: string): void => [...this.promptListeners].at(0)?.(prompt);
    return runKubectl([...this.flags, ...args], signal, this.hasTerminal ? undefined : onPrompt);
  }

  /** The pods, or the reason for failing. A pod with an exact name needs no permission to list. */
  async findPods({ namespace, name }: PodScope): Promise<Pod[] | string> {
    if (!this.hasTerminal && (await this.hasMoved())) return `the context no longer points to ${serverOf(this.config)}`;
    if (namespace && name) {
      const { output, failure } = await this.ask(["get", "pods", name, `--namespace=${namespace}`, "--output=json"]);
      if (failure) return POD_NOT_FOUND.test(failure) ? [] : failure;
      return [JSON.parse(output) as Pod];
    }
    const where = namespace ? `--namespace=${namespace}` : "--all-namespaces";
    const selector = name ? [`--field-selector=metadata.name=${name}`] : [];
    const { output, failure } = await this.ask(["get", "pods", where, ...selector, "--output=json"]);
    return failure ?? (JSON.parse(output) as { items: Pod[] }).items;
  }

  /** Whether the server says outright that the user may not read this pod's log. */
  async forbidsLog({ metadata }: Pod): Promise<boolean> {
    const subject = [`pods/${metadata.name}`, "--subresource=log", `--namespace=${metadata.namespace}`];
    return /^no\b/.test((await this.ask(["auth", "can-i", "get", ...subject])).output);
  }

  /** Many clusters' contexts share a name, such as `default`, so a kubeconfig that is replaced can lead elsewhere. */
  private async hasMoved(): Promise<boolean> {
    const server = serverOf(await this.readConfig());
    return server !== undefined && server !== serverOf(this.config);
  }

  private async readConfig(): Promise<Kubeconfig> {
    const { output, failure } = await this.ask(["config", "view", "--minify", "--output=json"]);
    return failure ? {} : JSON.parse(output);
  }

  private async ask(args: string[]): Promise<KubectlReply> {
    const run = this.run(args);
    const reply = Promise.all([text(run.output), run.failure]);
    if (await run.timesOut(reply)) {
      run.stop();
      return { output: "", failure: "no answer" };
    }
    const [output, failure] = await reply;
    return { output, failure };
  }
}
