import fc from "fast-check";
import { expect, test } from "vitest";
import { diagnose } from "../../src/analysis/findings/diagnose.ts";
import { openSources } from "../../src/sources/open.ts";
import { readLines } from "../../src/store/segment.ts";
import { Store } from "../../src/store/store.ts";
import { readText } from "../../src/store/text.ts";
import { sample } from "../support/command.ts";
import { select } from "../support/logs.ts";

async function open(name: string, summary: boolean) {
  const store = new Store(await openSources([sample(name)], { follow: false }), {
    needs: { columns: [], probes: [], summary },
  });
  await store.until(() => store.ended);
  return store;
}

/** Events `from` up to `to` of a segment, as a segment of their own. */
function pieceOf(segment, from: number, to: number, id: number) {
  const { starts, text, timing } = segment;
  const bytes = readText(text, starts[from], starts[to] ?? text.length);
  const zones = timing.zones.length > 1 ? timing.zones.slice(from, to) : timing.zones;
  return {
    ...segment,
    id,
    first: segment.first + from,
    count: to - from,
    text: { bytes, length: bytes.length },
    starts: starts.slice(from, to).map((start) => start - starts[from]),
    lines: readLines(segment).slice(from, to),
    timing: { ...timing, times: timing.times.slice(from, to), zones },
    columns: {},
  };
}

function recut(store, shares: number[]) {
  let id = 1000;
  for (const { segments } of store.inputs) {
    const pieces = segments.flatMap((segment) => {
      const cuts = [...new Set([0, ...shares.map((share) => Math.floor(share * segment.count)), segment.count])].sort(
        (a, b) => a - b,
      );
      return cuts.slice(1).map((to, at) => pieceOf(segment, cuts[at], to, id++));
    });
    segments.splice(0, segments.length, ...pieces);
  }
}

async function diagnosisIn(store, query: string) {
  const { findings, timeline, blindSpots, slowest, tracedOnly } = await diagnose(await select(store, query)).result();
  store.close();
  const place = (ref) => `${ref.input.name}:${ref.ordinal}`;
  return {
    findings: findings.map(({ example, ...finding }) => ({ ...finding, example: place(example) })),
    timeline: timeline.map(({ ref, ...entry }) => ({ ...entry, ref: place(ref) })),
    blindSpots,
    slowest: slowest.map(place),
    tracedOnly,
  };
}

test.each([
  ["cluster", ""],
  ["incident.log", ""],
  ["incident.log", "-ns:kube-system since:15:31"],
  ["old-traces.log.gz", ""],
])("the findings of %s %s are the same wherever its segments are cut", async (name, query) => {
  const whole = await diagnosisIn(await open(name, true), query);
  expect(whole.findings.length).toBeGreaterThan(3);
  await fc.assert(
    fc.asyncProperty(
      fc.array(
        fc.nat(999).map((n) => n / 1000),
        { minLength: 1, maxLength: 200, size: "max" },
      ),
      async (shares) => {
        const store = await open(name, false);
        recut(store, shares);
        expect(await diagnosisIn(store, query)).toEqual(whole);
      },
    ),
    { seed: 5, numRuns: 4, endOnFailure: true },
  );
});
