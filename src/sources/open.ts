// Turns the inputs of a command line into sources.

import { setMaxListeners } from "node:events";
import { type Stats, statSync } from "node:fs";
import { basename } from "node:path";
import { Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { UserError } from "../util/errors.ts";
import { openFiles } from "./files/files.ts";
import { localDisk } from "./files/local.ts";
import { someOf } from "./files/omissions.ts";
import { namer } from "./names.ts";
import type { Context, OpenedInput, SourceDraft } from "./opener.ts";
import type { Arrival, Source, SourceOptions, Sources } from "./source.ts";

/** How many arrivals are prepared while the consumer is busy with the last. */
const READ_AHEAD = 2;

/** Neither the user nor the host may start with a dash, or hold anything that a ProxyCommand's shell would act on. */
const REMOTE = /^((?:\w[\w.@+-]*@)?(?:\w[\w.+-]*|\[\w*:[\w:.%]+\])):(.*)$/s;

type Scheme = { prefix: string; form: string; open(spec: string, context: Context): Promise<OpenedInput> };

/** The inputs that are URLs. Each one's code is loaded only when it is named. */
const SCHEMES: readonly Scheme[] = [
  {
    prefix: "k8s://",
    form: "k8s://namespace/pod",
    open: async (spec, context) => (await import("./kubectl/pods.ts")).openPods(spec, context),
  },
  ...["opensearch://", "opensearch+http://"].map(
    (prefix): Scheme => ({
      prefix,
      form: "opensearch://host/index",
      open: async (spec, context) => (await import("./opensearch/opensearch.ts")).openIndex(spec, context),
    }),
  ),
  {
    prefix: "eks://",
    form: "eks://cluster",
    open: async (spec, context) => (await import("./cloudwatch/eks.ts")).openEks(spec, context),
  },
];

function statOf(path: string): Stats | undefined {
  try {
    return statSync(path);
  } catch {
    return undefined;
  }
}

/** One at a time, because each may put a question to the user. */
async function openInputs(specs: string[], context: Context): Promise<OpenedInput[]> {
  const inputs: (OpenedInput | Promise<OpenedInput>)[] = [];
  const local: string[] = [];
  const remote = new Map<string, string[]>();
  // Pipes are all opened before any is waited for, as one writer may be feeding several.
  function addPipe(opening: Promise<OpenedInput>): void {
    opening.catch(() => {});
    inputs.push(opening);
  }
  // A silent pipe must not keep the screen from showing the other inputs.
  const isPatient = !context.follow && (specs.length === 1 || !process.stdout.isTTY);
  for (const spec of new Set(specs)) {
    const stats = statOf(spec);
    const [, host, path] = (!stats && REMOTE.exec(spec)) || [];
    const scheme = SCHEMES.find(({ prefix }) => spec.startsWith(prefix));
    if (spec === "-" || spec === "/dev/stdin") {
      addPipe((await import("./pipe.ts")).openStdin(context, isPatient));
    } else if (stats?.isFIFO()) {
      addPipe((await import("./pipe.ts")).openFifo(spec, context, isPatient));
    } else if (scheme) {
      inputs.push(await scheme.open(spec, context));
    } else if (!stats && /^\w+:\/\//.test(spec)) {
      const forms = ["a file", "[user@]host:path", ...new Set(SCHEMES.map(({ form }) => form))];
      // A URL may hold a password.
      const shown = spec.replace(/(?<=:\/\/).*@/s, "");
      throw new UserError(`${shown} is not an input: give ${forms.slice(0, -1).join(", ")} or ${forms.at(-1)}`);
    } else if (host) {
      remote.set(host, [...(remote.get(host) ?? []), path.replace(/^~(\/|$)/, "") || "."]);
    } else local.push(spec);
  }
  if (local.length > 0) inputs.unshift(await openFiles(localDisk, local, context));
  for (const [host, paths] of remote) {
    const { connectDisk } = await import("./ssh/remote.ts");
    inputs.push(await openFiles(await connectDisk(host, context), paths, context));
  }
  return Promise.all(inputs);
}

/** Reads a draft a little ahead of its consumer, and stops it when the consumer leaves or the sources close. */
async function* arrivalsOf(draft: SourceDraft, closed: AbortSignal, from?: number): AsyncGenerator<Arrival> {
  const reading = new AbortController();
  const stop = (): void => reading.abort();
  let failure: { error: unknown } | undefined;
  async function* guarded(): AsyncGenerator<Arrival> {
    try {
      yield* draft.read({ signal: reading.signal, from, interject: (arrival) => void queue.push(arrival) });
    } catch (error) {
      // A stream that fails drops what it has queued, so the error waits its turn.
      if (!reading.signal.aborted) failure = { error };
    } finally {
      stop();
    }
  }
  if (closed.aborted) return;
  const queue = Readable.from(guarded(), { highWaterMark: READ_AHEAD });
  closed.addEventListener("abort", stop);
  try {
    yield* queue;
    if (closed.aborted) return;
    if (failure) throw failure.error;
    yield { type: "state", state: "ended" };
  } finally {
    closed.removeEventListener("abort", stop);
    stop();
  }
}

function discovered(
  inputs: OpenedInput[],
  signal: AbortSignal,
  toSources: (drafts: SourceDraft[]) => Source[],
): Readable {
  const later = new Readable({ objectMode: true, read(): void {} });
  const watches = inputs.map(async (input) => {
    while (input.discover) {
      await sleep(input.discoverMs, undefined, { signal });
      for (const source of toSources(await input.discover())) later.push(source);
    }
  });
  Promise.all(watches).then(
    () => later.push(null),
    (error) => (signal.aborted ? later.push(null) : later.destroy(error)),
  );
  return later;
}

/** Resolves once every input is known to be readable, and otherwise throws a `UserError`. */
export async function openSources(specs: string[], options: SourceOptions): Promise<Sources> {
  const closing = new AbortController();
  const { signal } = closing;
  setMaxListeners(0, signal);
  const notes: string[] = [];
  const losses: string[] = [];
  const name = namer();

  function toSources(drafts: SourceDraft[]): Source[] {
    const names = name(drafts.map(({ naming }) => naming));
    return drafts.map((draft, index) => {
      const { naming, empty: _, ...facts } = draft;
      const location = naming[naming.length - 1];
      return { ...facts, name: names[index], location, read: (from) => arrivalsOf(draft, signal, from) };
    });
  }

  try {
    const inputs = await openInputs(specs, { ...options, signal, notes, losses });
    const drafts = inputs.flatMap((input) => input.drafts);
    const empty = drafts.flatMap((draft) => draft.empty ?? []);
    if (empty.length > 0 && empty.length === drafts.length) {
      throw new UserError(`${empty[0]} is empty: add --follow to wait for its first lines`);
    }
    if (empty.length === 1) notes.push(`${empty[0]} is empty`);
    if (empty.length > 1) notes.push(`empty: ${someOf(empty.map((path) => basename(path)))}`);
    return {
      initial: toSources(drafts.filter((draft) => !draft.empty)),
      later: {
        [Symbol.asyncIterator]: (): AsyncIterator<Source> =>
          discovered(options.follow ? inputs : [], signal, toSources)[Symbol.asyncIterator](),
      },
      notes,
      losses,
      close: () => closing.abort(),
    };
  } catch (error) {
    closing.abort();
    throw error;
  }
}
