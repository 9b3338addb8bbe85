import fc from "fast-check";
import { afterEach, expect, onTestFinished, test } from "vitest";
import { outcomeOf } from "../../src/ui/control/outcome.ts";
import { Results } from "../../src/ui/model/results.ts";
import { Scene } from "../../src/ui/model/scene.ts";
import { commandFor, KEYMAP } from "../../src/ui/state/keymap.ts";
import { reduce } from "../../src/ui/state/reducer.ts";
import { initialState } from "../../src/ui/state/state.ts";
import { closeAll, INCIDENT, tempLog } from "../stories/support.ts";
import { storeOf } from "./support.tsx";

afterEach(closeAll);

const MESSAGES = Array.from({ length: 100 }, (_, n) => `${n % 25 === 10 ? "E " : n === 42 ? "W " : ""}event ${n}`);

async function screenOf(path) {
  const results = new Results(await storeOf(path), () => {});
  onTestFinished(() => results.close());
  /** The scene after these keys, from a fresh start. */
  return async (...names) => {
    let state = initialState("", false);
    const scene = async () => {
      results.setQuery(state.query);
      await results.matches.until(() => results.matches.settled);
      return new Scene(results, state, { columns: 100, rows: 30 }, false);
    };
    for (const name of names) {
      const command = commandFor(name, state);
      const outcome = command ? outcomeOf(command, await scene()) : [];
      state = outcome.filter(({ type }) => type !== "effect").reduce(reduce, state);
    }
    return scene();
  };
}

const numbered = async () => screenOf((await tempLog(MESSAGES)).path);
const typed = (text) => ["/", ...text, "enter"];

test.each([
  [["j", "j", "k"], 1],
  [["k"], 0],
  [["G", "j", "k"], 98],
  [["G", "g"], 0],
  [["pagedown", "pagedown", "pageup", "pageup"], 0],
  [["e", "e"], 35],
  [["G", "E"], 85],
  [["w", "w"], 42],
  [["@", ..."04:19:00.000057", "enter"], 57],
  [[...typed("severity:error"), "j", "escape"], 35],
  [["w", ...typed("severity:error")], 35],
  [["w", "/", ..."severity:error", "escape"], 42],
  [[...typed("severity:error"), "G", "escape"], 85],
  [[...typed("severity:error"), "c", "j", "j"], 12],
  [[...typed("severity:error"), "c", "j", "n"], 35],
])("%j leaves the cursor on event %i", async (keys, ordinal) => {
  expect((await (await numbered())(...keys)).event.ordinal).toBe(ordinal);
});

test.each([
  [["tab", "space"], "severity:error"],
  [["tab", "space", "j", "space"], "severity:error,warning"],
  [["tab", "G", "x"], "-severity:info"],
  [["tab", "space", "space"], ""],
  [["j", "[", "j", "["], "since:2026-02-26T04:19:00.000002"],
  [["j", "[", "j", "]"], "since:2026-02-26T04:19:00.000001 until:2026-02-26T04:19:00.000002"],
  [["/", ..."sev", "tab", ..."w", "tab"], "severity:warning"],
  [[...typed("one"), "escape", ...typed("two"), "escape", "/", "up", "up"], "one"],
  [[...typed("event"), ...typed("7")], "event 7"],
])("%j makes the query %j", async (keys, query) => {
  const names = keys.map((key) => (key === "space" ? " " : key));
  expect((await (await numbered())(...names)).state.query).toBe(query);
});

test("a query that cannot be read stays at the prompt, and the rest of it applies", async () => {
  const scene = await (await numbered())(...typed("severity:error took>x"));
  expect(scene.state.prompt.kind).toBe("query");
  expect(scene.state.message.text).toContain("took>x");
  expect(scene.results.matches.count).toBe(4);
});

test("whatever is pressed, the cursor is on screen and the rows follow one another", async () => {
  const after = await screenOf(INCIDENT);
  const keys = Object.values(KEYMAP).flatMap((bindings) => bindings.flatMap(({ keys }) => Object.keys(keys)));
  await fc.assert(
    fc.asyncProperty(fc.array(fc.constantFrom(...keys), { minLength: 15, maxLength: 30 }), async (names) => {
      const { listing, rows } = await after("s", "t", ...names);
      if (!listing.cursor) return;
      expect(listing.cursor.row).toBeGreaterThanOrEqual(0);
      expect(listing.cursor.row + listing.cursor.height).toBeLessThanOrEqual(rows);
      const ends = listing.items.map(({ row, height }) => row + height);
      expect(listing.items.slice(1).map(({ row }) => row)).toEqual(ends.slice(0, -1));
    }),
    { seed: 1, numRuns: 40 },
  );
});
