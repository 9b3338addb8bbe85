// A session on a real store, laid out and painted as for a user, into a terminal emulator.
import { PassThrough } from "node:stream";
import xterm from "@xterm/headless";
import { expect, onTestFinished, vi } from "vitest";
import { openSources } from "../../src/sources/open.ts";
import { Store } from "../../src/store/store.ts";
import { Session } from "../../src/ui/session.ts";
import { readKeys } from "../../src/ui/terminal/keys.ts";
import { Painter } from "../../src/ui/terminal/painter.ts";
import { App } from "../../src/ui/views/app.tsx";
import { Canvas } from "../../src/ui/views/canvas.tsx";
import { bytesOf } from "../support/terminal.ts";

export async function storeOf(path) {
  const store = new Store(await openSources([path], { follow: false }), { year: 2026 });
  onTestFinished(() => store.close());
  await store.until(() => store.ended);
  return store;
}

export async function show(path, { query = "", size = { columns: 100, rows: 30 } } = {}) {
  const copied = [];
  const host = { size: () => size, changed: () => {}, copy: (text) => copied.push(text) };
  const session = new Session(
    { store: await storeOf(path), query, following: false, command: ["kaplore", "my.log"] },
    host,
  );
  const [canvas, painter, keyboard] = [new Canvas(), new Painter(true), new PassThrough()];
  const emulator = new xterm.Terminal({ cols: size.columns, rows: size.rows, allowProposedApi: true, logLevel: "off" });
  onTestFinished(() => canvas.close());
  readKeys(keyboard, (key) => session.press(key));
  const patches = () => canvas.layOut(<App scene={session.scene()} />);
  const frame = () => {
    emulator._core.writeSync(painter.paint(patches(), size));
    const rows = Array.from({ length: size.rows }, (_, y) => emulator.buffer.active.getLine(y).translateToString(true));
    return rows.map((row) => row.trimEnd()).join("\n");
  };
  const sees = (text) => vi.waitFor(() => expect(frame()).toMatch(text), { timeout: 10_000 });
  await vi.waitFor(() => expect(session.results.diagnosis.settled && !session.isBusy).toBe(true), { timeout: 10_000 });
  return {
    session,
    copied,
    patches,
    frame,
    sees,
    types: (text) => keyboard.write(text),
    presses: (...keys) => keyboard.write(keys.map(bytesOf).join("")),
  };
}
