import { expect, onTestFinished, test, vi } from "vitest";
import { Pacer } from "../../src/ui/terminal/pacer.ts";

/** How many frames of this size are drawn in ten seconds of ceaseless change. */
function framesOf(bytes, change) {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const draw = vi.fn(() => bytes);
  const pacer = new Pacer(draw);
  for (let step = 0; step < 1000; step++) {
    change(pacer);
    vi.advanceTimersByTime(10);
  }
  return draw.mock.calls.length;
}

test("a log that never rests gets at most ten frames and 60 kB a second", () => {
  const small = framesOf(100, (pacer) => pacer.soon(false));
  expect(small).toBeGreaterThan(80);
  expect(small).toBeLessThanOrEqual(100);
  expect(framesOf(20_000, (pacer) => pacer.soon(false)) * 20_000).toBeLessThanOrEqual(600_000);
});

test("a key never waits", () => {
  expect(framesOf(20_000, (pacer) => pacer.now())).toBe(1000);
});
