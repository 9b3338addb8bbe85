import fc from "fast-check";
import { afterEach, expect, test, vi } from "vitest";
import { KEYMAP } from "../../src/ui/state/keymap.ts";
import { widthOf } from "../../src/ui/text/line.ts";
import { closeAll, INCIDENT, logOf } from "../stories/support.ts";
import { show } from "./support.tsx";

afterEach(closeAll);

/** Those that would end the session, or write a file. */
const UNWANTED = ["q", "ctrl+c", "ctrl+z", "ctrl+l", "ctrl+s", "f"];
const KEYS = Object.values(KEYMAP)
  .flatMap((bindings) => bindings.flatMap(({ keys }) => Object.keys(keys)))
  .filter((name) => !UNWANTED.includes(name));

const LOGS = {
  "one server": async () => INCIDENT,
  "a control plane": async () => INCIDENT.replace("incident.log", "cluster"),
  "text with no times": async () => (await logOf(["milk", "E eggs"])).path,
  "one event": async () => (await logOf(["E0304 10:15:02.000000 1 a.go:1] 日本語: no"])).path,
};

test.each(Object.keys(LOGS))("whatever is pressed, the screen of %s is drawn within its window", async (name) => {
  const size = { columns: 80, rows: 24 };
  const user = await show(await LOGS[name](), { size });
  const step = fc.record({
    key: fc.constantFrom(...KEYS),
    columns: fc.constantFrom(40, 80, 160),
    rows: fc.constantFrom(12, 24, 45),
  });
  for (const { key, columns, rows } of fc.sample(step, { seed: 1, numRuns: 150 })) {
    Object.assign(size, { columns, rows });
    user.session.press({ name: key });
    if (user.session.state.prompt) user.session.press({ name: "enter" });
    await vi.waitFor(() => expect(user.session.isBusy).toBe(false), { timeout: 10_000, interval: 2 });
    const patches = user.patches();
    expect(Math.max(...patches.map(({ y, lines }) => y + lines.length)), key).toBe(rows);
    const ends = patches.flatMap(({ x, lines }) => lines.map((line) => x + widthOf(line)));
    expect(Math.max(...ends), key).toBeLessThanOrEqual(columns);
  }
});
