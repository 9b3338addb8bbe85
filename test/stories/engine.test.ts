// A range too large to fetch, in a real OpenSearch.
import { execSync } from "node:child_process";
import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import { clockAt, klog } from "../support/logs.ts";
import { type OpenSearch, START_MS, startOpenSearch } from "../support/opensearch.ts";
import { podLines, SHIPPERS } from "../support/shippers.ts";
import { KAPLORE } from "../support/terminal.ts";
import { findTool } from "../support/tools.ts";
import { closeAll, SMALL, start } from "./support.ts";

const program = findTool("opensearch");

/** A line every `step` seconds for 50 minutes. Every hundredth second's is an error. */
function documentsOf(host, step) {
  const seconds = Array.from({ length: 3000 / step }, (_, at) => at * step);
  const log = seconds.map((at) => klog(clockAt(at), `${host} at ${at}`, { letter: at % 100 ? "I" : "E" })).join("");
  return podLines(log, "kube-apiserver", host).map(SHIPPERS["fluent-bit"]);
}

describe.skipIf(!program)("the screen on OpenSearch", () => {
  let engine: OpenSearch;
  let url = "";
  beforeAll(async () => {
    engine = await startOpenSearch(program);
    url = await engine.seed("screen", [...documentsOf("cp1", 1), ...documentsOf("cp2", 10)]);
  }, START_MS);
  afterEach(closeAll);
  afterAll(() => engine?.stop());

  const openPart = async () => {
    const user = start(["--keep", "200k", url], SMALL);
    await user.sees(
      /The engine's own counts.*▌all servers +3,300 +0 +60 *\n host cp1 +3,000 +0 +30 *\n host cp2 +300 /s,
    );
    await user.noLongerSees("fetching");
    return user;
  };
  const cursorSecond = (user) => Number(/▌.* at (\d+)/.exec(user.screen())?.[1]);

  test("opens on the engine's counts, and fetches just a chosen server from a chosen time", async () => {
    const user = await openPart();
    await user.sees("in the part fetched");
    user.types("jj@10:20:00\r+++");
    await user.sees(/▌host cp2 .*▲ 10:(19:59|20:00)/s);
    user.presses("enter");
    await user.sees(/host cp2 .* a part · 180 events.*▌10:20:00.* cp2 at 1200/s);
    user.presses("Y");
    await user.until(() => user.clipboard());
    const printed = execSync(`kaplore() { node '${KAPLORE}' "$@"; }; ${user.clipboard()} --count`, {
      encoding: "utf8",
    });
    expect(printed).toBe("180\n");
  });

  test("moving past either end of the list fetches more, and skips no line", async () => {
    const user = await openPart();
    user.presses("enter", "/", "cp1", "enter", "g");
    await user.until(() => cursorSecond(user) > 0);
    const first = cursorSecond(user);
    expect(first).toBeGreaterThan(2000);
    user.presses("k");
    await user.until(() => cursorSecond(user) === first - 1);
    await user.noLongerSees(/fetching|searching/);
    user.presses("j");
    await user.until(() => cursorSecond(user) === first);
    await user.noLongerSees("fetching");
    user.types("@10:05:00\r");
    await user.sees(/▌10:05:00.* cp1 at 300/);
  });

  test("a range that fits opens on its events", async () => {
    const user = start([url], SMALL);
    await user.sees(/(?<!a part ·) 3,300 events.*Severity/s);
    user.presses("6");
    await user.sees(/▌all servers +3,300 /);
  });
});
