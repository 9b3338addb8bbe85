import { expect, onTestFinished, test, vi } from "vitest";
import { inOrder, Pool } from "../../src/store/jobs/pool.ts";
import { UserError } from "../../src/util/errors.ts";
import { saved } from "../support/command.ts";

const source = (path) => JSON.stringify(new URL(`../../src/${path}`, import.meta.url).href);

const WORKER = `
  import { serveJobs } from ${source("store/jobs/job.ts")};
  import { UserError } from ${source("util/errors.ts")};
  serveJobs([
    { name: "double", run: (n) => n * 2 },
    { name: "refuse", run: () => { throw new UserError("no"); } },
    { name: "spin", run: () => { for (;;); } },
    { name: "exit", run: () => process.exit(7) },
  ]);`;

const onWorker = (name) => ({ name, run: () => "ran on the main thread", mayRunAway: () => true });

function poolWith(code = WORKER) {
  const pool = new Pool(() => saved(code, "worker.mjs"));
  onTestFinished(() => pool.close());
  return pool;
}

test("kaplore's own worker starts from source", async () => {
  const pool = new Pool();
  onTestFinished(() => pool.close());
  await expect(pool.run(onWorker("unlisted"), 0)).rejects.toThrow("no worker runs unlisted jobs");
});

test("each job gets its own answer, and a user's error stays one", async () => {
  const pool = poolWith();
  const numbers = Array.from({ length: 20 }, (_, n) => n);
  const doubled = numbers.map((n) => pool.run(onWorker("double"), n));
  expect(await Promise.all(doubled)).toEqual(numbers.map((n) => n * 2));
  await expect(pool.run(onWorker("refuse"), 0)).rejects.toBeInstanceOf(UserError);
});

test.each([
  ["spin", "without finishing"],
  ["exit", "status 7"],
])("a job that makes its worker %s fails alone", async (name, message) => {
  const pool = poolWith();
  const [bad, next] = [pool.run(onWorker(name), 0), pool.run(onWorker("double"), 2)];
  await expect(bad).rejects.toThrow(message);
  expect(await next).toBe(4);
});

test("a job that was cancelled while it waited is not run", async () => {
  const reason = new Error("outdated");
  await expect(poolWith().run({ name: "here", run: () => 1 }, 0, AbortSignal.abort(reason))).rejects.toBe(reason);
});

test.each(['import "./missing.js";', "process.exit(3);"])(
  "a worker that cannot start fails every job: %s",
  async (code) => {
    const pool = poolWith(code);
    await expect(pool.run(onWorker("double"), 1)).rejects.toThrow(/^cannot start a worker thread: .+$/);
    await expect(pool.run({ name: "here", run: () => 1 }, 0)).rejects.toThrow("cannot start");
  },
);

test("inOrder keeps the order of tasks that finish out of it", async () => {
  const finish = [];
  const results = inOrder([0, 1], (n) => new Promise((resolve) => finish.push(() => resolve(n))));
  const first = results.next();
  for (const each of finish.reverse()) each();
  expect([(await first).value, (await results.next()).value]).toEqual([0, 1]);
});

test("a cancelled job that runs away is stopped without the usual wait", async () => {
  const clock = vi.spyOn(performance, "now").mockReturnValue(0);
  onTestFinished(() => clock.mockRestore());
  const [pool, cancelling] = [poolWith(), new AbortController()];
  await pool.run(onWorker("double"), 1);
  const spinning = pool.run(onWorker("spin"), 0, cancelling.signal);
  cancelling.abort();
  clock.mockReturnValue(200);
  await expect(spinning).rejects.toThrow();
});

test("workers start for much work, and not for little", () => {
  const findWorker = vi.fn(() => saved(WORKER, "worker.mjs"));
  const pool = new Pool(findWorker);
  onTestFinished(() => pool.close());
  pool.expect(2 ** 20);
  expect(findWorker).not.toHaveBeenCalled();
  pool.expect(2 ** 24);
  expect(findWorker).toHaveBeenCalled();
});
