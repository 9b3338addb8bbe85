// The screen. Keys go to the session, which reduces them to a state; Ink lays that state's scene out; and the
// painter sends the cells that changed.
import { setTimeout as delay } from "node:timers/promises";
import { createElement } from "react";
import { type ExploreOptions, Session } from "./session.ts";
import { copy } from "./terminal/clipboard.ts";
import { Pacer } from "./terminal/pacer.ts";
import { Terminal } from "./terminal/terminal.ts";
import { App } from "./views/app.tsx";
import { Canvas } from "./views/canvas.tsx";

/** The first frame waits this long for some rows to show. */
const FIRST_ROWS_MS = 150;
/** Any later, and moving the cursor would interrupt someone who has begun to read. */
const HEADLINE_MS = 500;

/** Ends the process when the user quits. Rejects, with the terminal restored, if there is nothing to show. */
export async function explore(options: ExploreOptions): Promise<void> {
  const terminal = new Terminal();
  const canvas = new Canvas();
  const pacer = new Pacer(() => terminal.show(canvas.layOut(createElement(App, { scene: session.scene() }))));
  const session: Session = new Session(options, {
    size: () => terminal.size,
    changed: (isUrgent) => (isUrgent ? pacer.now() : pacer.soon(!session.results.store.loaded)),
    copy: (text) => copy(text, terminal),
    quit: () => process.exit(0),
    suspend: () => terminal.suspend(),
    redraw: () => terminal.redraw(),
  });
  const { store } = options;
  const { matches } = session.results;
  const unreadable = store.until(() => store.error && store.eventCount === 0).then(() => Promise.reject(store.error));
  const firstRows = matches.until(() => matches.count > 0 || (store.loaded && matches.settled));
  await Promise.race([unreadable, firstRows, delay(FIRST_ROWS_MS)]);
  try {
    terminal.open(
      (key) => session.press(key),
      () => pacer.now(),
    );
    pacer.frame();
    void session.openOnHeadline(delay(HEADLINE_MS));
    await Promise.race([unreadable, canvas.failure()]);
  } finally {
    terminal.leave();
  }
}
