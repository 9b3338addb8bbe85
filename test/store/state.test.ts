import { cpSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { openSources } from "../../src/sources/open.ts";
import { readEvent } from "../../src/store/read-event.ts";
import { Marks, readMarks } from "../../src/store/state/marks.ts";
import { readQueries, saveQuery } from "../../src/store/state/query-history.ts";
import { stateHome } from "../../src/store/state/state-folder.ts";
import { Store } from "../../src/store/store.ts";
import { saved } from "../support/command.ts";

const line = (second, text) => `I0304 10:15:0${second}.123456       1 thing.go:10] ${text}\n`;
const LINES = [line(1, "one"), line(2, "password=hunter2"), line(3, "twin"), line(3, "twin"), line(3, "other")];

async function storeOf(lines = LINES, options = {}) {
  const store = new Store(await openSources([saved(lines.join(""))], { follow: false }), { year: 2026, ...options });
  onTestFinished(() => store.close());
  await store.until(() => store.ended);
  return store;
}

const at = (store, ordinal) => ({ input: store.inputs[0], ordinal });
const found = (store) => readMarks(store).map(({ ref, note }) => `${readEvent(ref).event.line} ${note}`);
const fail = (text) => expect.unreachable(text);

test.each([
  ["in a copy", LINES, {}, ["2 a", "4 b"]],
  ["once its first line has been rotated away", LINES.slice(1), {}, ["1 a", "3 b"]],
  ["in another year and zone", LINES, { year: 2024, tz: "Asia/Kolkata" }, ["2 a", "4 b"]],
  ["only where its own event is", [line(2, "something else"), line(3, "twin")], {}, ["2 b"]],
])("a mark is found %s", async (_, lines, options, expected) => {
  const store = await storeOf();
  const marks = new Marks(store);
  marks.set(at(store, 3), "b");
  marks.set(at(store, 1), "a");
  expect(found(await storeOf(lines, options))).toEqual(expected);
});

test("two kaplores share the marks, and neither undoes the other's change", async () => {
  const store = await storeOf();
  new Marks(store).set(at(store, 4), "old");
  const [one, two] = [new Marks(store), new Marks(store)];
  one.set(at(store, 0), "draft");
  one.remove(at(store, 4));
  two.set(at(store, 1), "theirs");
  one.set(at(store, 0), "mine");
  expect(found(store)).toEqual(["1 mine", "2 theirs"]);
});

test("only the user can read the state, which holds none of the log's text", async () => {
  const store = await storeOf();
  new Marks(store).set(at(store, 1), "");
  const folder = join(stateHome(), "marks");
  const files = readdirSync(folder).map((name) => join(folder, name));
  expect([stateHome(), folder, ...files].map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o700, 0o600]);
  expect(readFileSync(files[0], "utf8")).not.toContain("hunter2");
});

test("version 1 of the format opens", async () => {
  cpSync(new URL("../fixtures/state-v1", import.meta.url), stateHome(), { recursive: true });
  expect(found(await storeOf())).toEqual(["4 the second twin"]);
  expect(readQueries(fail)).toEqual(["severity:error", "ns:shop took>1s"]);
});

test("a damaged mark is reported once, a later release's is left alone, and the rest are read", async () => {
  const store = await storeOf();
  new Marks(store).set(at(store, 0), "sound");
  const [damaged, later] = ["aa.json", "bb.json"].map((name) => join(stateHome(), "marks", name));
  writeFileSync(damaged, '{"version":1,"no');
  writeFileSync(later, '{"version":2}');
  expect(found(store)).toEqual(["1 sound"]);
  expect(store.notes).toEqual([expect.stringContaining("is damaged"), expect.stringContaining("a later release")]);
  const again = await storeOf();
  expect(found(again)).toEqual(["1 sound"]);
  expect(again.notes).toEqual([expect.stringContaining("a later release")]);
});

test("a mark that cannot be saved says so, and lasts for the run", async () => {
  mkdirSync(process.env.XDG_STATE_HOME);
  writeFileSync(stateHome(), "a file where the folder should be");
  const store = await storeOf();
  const marks = new Marks(store);
  expect(() => marks.set(at(store, 0), "note")).toThrow("last only for this run");
  expect(marks.list()).toMatchObject([{ note: "note" }]);
});

test("the last 200 queries are kept, each once, in the order of their use", () => {
  let now = 0;
  const clock = vi.spyOn(Date, "now").mockImplementation(() => now++);
  onTestFinished(() => clock.mockRestore());
  const queries = Array.from({ length: 202 }, (_, n) => `query ${n}`);
  for (const query of [...queries, "query 5"]) saveQuery(query, fail);
  expect(readQueries(fail)).toEqual([...queries.slice(2).filter((query) => query !== "query 5"), "query 5"]);
  expect(readdirSync(join(stateHome(), "queries"))).toHaveLength(200);
});
