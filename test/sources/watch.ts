import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect, onTestFinished, vi } from "vitest";
import { openSources } from "../../src/sources/open.ts";
import type { Source, SourceOptions } from "../../src/sources/source.ts";

export const until = (check: () => unknown) => vi.waitFor(check, { timeout: 20_000, interval: 10 });

export const line = (n: number) => `I0304 10:15:02.${String(n).padStart(6, "0")}       1 app.go:1] event ${n}\n`;
export const lines = (from: number, to: number) =>
  Array.from({ length: to - from + 1 }, (_, index) => line(from + index)).join("");

/** Makes a directory of these files for one test, and returns a function that gives paths in it. */
export function folder(files: Record<string, string | Buffer> = {}) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "kaplore-")));
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), content);
  }
  return (name = "") => join(root, name);
}

/** Reads a source in the background. A change of file in mid-line shows as a newline, as it would to the decoder. */
function watch(source: Source) {
  const pieces: Buffer[] = [];
  const states: string[] = [];
  const notes: string[] = [];
  const losses: string[] = [];
  const text = () => Buffer.concat(pieces).toString();
  const done = (async () => {
    for await (const arrival of source.read()) {
      if (arrival.type === "bytes") pieces.push(arrival.bytes);
      else if (arrival.type === "note") notes.push(arrival.text);
      else if (arrival.type === "loss") losses.push(arrival.text);
      else if (arrival.type === "state") states.push([arrival.state, arrival.detail ?? []].flat().join(": "));
      else if (arrival.type === "file" && /[^\n]$/.test(text())) pieces.push(Buffer.from("\n"));
    }
  })();
  return {
    ...source,
    text,
    states,
    notes,
    losses,
    done,
    shows: (expected: string) => until(() => expect(text()).toBe(expected)),
    is: (state: string | RegExp) => until(() => expect(states.at(-1)).toMatch(state)),
  };
}

async function open(specs: string[], options: SourceOptions) {
  const sources = await openSources(specs, options);
  onTestFinished(sources.close);
  const logs = sources.initial.map(watch);
  void (async () => {
    for await (const source of sources.later) logs.push(watch(source));
  })();
  return { logs, log: logs[0], notes: sources.notes, losses: sources.losses, close: sources.close };
}

export async function read(specs: string[], options: Partial<SourceOptions> = {}) {
  const opened = await open(specs, { follow: false, ...options });
  await Promise.all(opened.logs.map(({ done }) => done));
  return opened;
}

export async function follow(specs: string[], options: Partial<SourceOptions> = {}) {
  const opened = await open(specs, { follow: true, ...options });
  await Promise.all(opened.logs.map((log) => log.is(/live|ended/)));
  return opened;
}
