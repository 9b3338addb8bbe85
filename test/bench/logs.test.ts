import { expect, test } from "vitest";
import { LogGenerator } from "../../bench/logs/generate.ts";
import { repeated } from "../../bench/logs/recording.ts";
import { emptyTruth } from "../../bench/logs/truth.ts";

function generate(options = {}) {
  const truth = emptyTruth();
  const log = new LogGenerator({ mix: "mixed", form: "klog", seed: 1, ...options }, truth);
  return { text: [...log.chunks(500_000)].join(""), truth };
}

test("a seed gives one log, and another seed another", () => {
  const [first, again, other] = [1, 1, 2].map((seed) => generate({ seed }).text);
  expect(again).toBe(first);
  expect(other).not.toBe(first);
});

test.each(["mixed", "traces", "requests", "unique"])("the truth of a %s log agrees with its text", (mix) => {
  const { text, truth } = generate({ mix });
  const events = text.split(/^(?=[IWE]\d{4} )/m);
  const having = (pattern) => events.filter((event) => pattern.test(event)).length;

  expect(events).toHaveLength(truth.events);
  expect(text.split("\n")).toHaveLength(truth.lines + 1);
  expect(having(/^W/)).toBe(truth.severities.warning);
  expect(having(/ END\n$/)).toBe(truth.matches["is:trace"]);
  expect(having(/prometheus/i)).toBe(truth.matches.prometheus ?? 0);
  const times = events.map((event) => event.slice(1, 21));
  expect(times).toEqual(times.toSorted());
});

test("a repeated recording moves every time in it, across midnight too", () => {
  const recording = [
    'I0331 23:58:59.000000 1 trace.go:236] Trace[7]: "Get" (31-Mar-2026 23:58:58.000) (total time: 1000ms):',
    'Trace[7]: ---"About to write a response" 999ms (23:58:58.999)',
    '{"level":"warn","ts":"2026-03-31T23:59:00.000Z","msg":"retrying"}',
    "E0331 23:59:01.000000 1 status.go:71] dial 10.0.0.1:2379",
  ].join("\n");
  const truth = emptyTruth();

  const [first, second] = repeated(recording, recording.length * 2, truth);

  expect(first).toBe(`${recording}\n`);
  expect(second.split("\n")).toEqual([
    'I0401 00:00:59.000000 1 trace.go:236] Trace[7]: "Get" (01-Apr-2026 00:00:58.000) (total time: 1000ms):',
    'Trace[7]: ---"About to write a response" 999ms (00:00:58.999)',
    '{"level":"warn","ts":"2026-04-01T00:01:00.000Z","msg":"retrying"}',
    "E0401 00:01:01.000000 1 status.go:71] dial 10.0.0.1:2379",
    "",
  ]);
  expect(truth).toMatchObject({ lines: 8, severities: { info: 2, warning: 2, error: 2 }, matches: { "is:trace": 2 } });
});
