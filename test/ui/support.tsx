// A session on a real store, drawn by ink-testing-library and driven through its stdin.
import { stripVTControlCharacters } from "node:util";
import { render } from "ink-testing-library";
import { expect, onTestFinished, vi } from "vitest";
import { openSources } from "../../src/sources/open.ts";
import { Store } from "../../src/store/store.ts";
import { Session } from "../../src/ui/session.ts";
import { readKeys } from "../../src/ui/terminal/keys.ts";
import { App } from "../../src/ui/views/app.tsx";
import { bytesOf } from "../support/terminal.ts";

export async function storeOf(path) {
  const store = new Store(await openSources([path], { follow: false }), { year: 2026 });
  onTestFinished(() => store.close());
  await store.until(() => store.ended);
  return store;
}

/** ink-testing-library's page is 100 columns wide. */
export async function show(path, { query = "", size = { columns: 100, rows: 30 } } = {}) {
  const copied = [];
  const host = { size: () => size, changed: () => {}, copy: (text) => copied.push(text) };
  const session = new Session(
    { store: await storeOf(path), query, following: false, command: ["kaplore", "my.log"] },
    host,
  );
  const ink = render(<App scene={session.scene()} />);
  onTestFinished(() => ink.unmount());
  readKeys(ink.stdin, (key) => session.press(key));
  const frame = () => {
    ink.rerender(<App scene={session.scene()} />);
    return stripVTControlCharacters(ink.lastFrame());
  };
  const sees = (text) => vi.waitFor(() => expect(frame()).toMatch(text), { timeout: 10_000 });
  await vi.waitFor(() => expect(session.results.diagnosis.settled && !session.isBusy).toBe(true), { timeout: 10_000 });
  return {
    session,
    copied,
    frame,
    sees,
    types: (text) => ink.stdin.write(text),
    presses: (...keys) => ink.stdin.write(keys.map(bytesOf).join("")),
  };
}
