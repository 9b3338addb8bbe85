import fc from "fast-check";
import { expect, test } from "vitest";
import { slowestRequests } from "../../src/analysis/findings/slowest.ts";
import { ValueTally } from "../../src/kinds/details.ts";
import { LiteralIndex } from "../../src/kinds/literals.ts";
import { readKey, symptomFrom, writeKey } from "../../src/kinds/symptom.ts";
import { latin1View } from "../../src/util/latin1.ts";
import { diagnosisOf, requestLine } from "../support/logs.ts";

test("the index finds the same literals however often false leads have moved them", () => {
  const word = fc.string({ unit: fc.constantFrom(..."aab"), minLength: 7, maxLength: 16, size: "max" });
  const texts = fc.array(fc.string({ unit: fc.constantFrom(..."aaAb"), minLength: 200, maxLength: 300 }), {
    minLength: 40,
  });
  fc.assert(
    fc.property(fc.array(word, { minLength: 1 }), texts, (literals, all) => {
      const index = new LiteralIndex(literals.map((text, id) => ({ text, id })));
      for (const text of all) {
        const present = literals.flatMap((each, id) => (text.toLowerCase().includes(each) ? id : []));
        expect(index.idsIn(latin1View(text), 0, text.length) ?? []).toEqual(present);
      }
    }),
    { seed: 3, numRuns: 25 },
  );
});

test("a symptom's key is read back from its text, whatever a log put in it", () => {
  const text = fc.option(fc.string({ unit: fc.constantFrom(...'a/\n\0"\\é'), minLength: 1 }), { nil: undefined });
  const seen = fc.record({ subject: text, variant: text, cause: text, isEcho: fc.boolean(), isFatal: fc.boolean() });
  fc.assert(
    fc.property(seen, fc.string(), (observation, witness) => {
      const symptom = symptomFrom("timeout", witness, observation);
      expect(readKey(writeKey(symptom))).toEqual(symptom);
    }),
    { seed: 4, numRuns: 200 },
  );
});

test("a detail with too many values keeps the first in the alphabet, each with its whole count", () => {
  fc.assert(
    fc.property(fc.array(fc.nat(30).map(String), { maxLength: 100, size: "max" }), (values) => {
      const tally = new ValueTally("address");
      for (const value of values) tally.add(value, 1);
      const kept = [...new Set(values)].sort().slice(0, 8);
      expect(tally.counts).toEqual(new Map(kept.map((one) => [one, values.filter((each) => each === one).length])));
    }),
    { seed: 5, numRuns: 200 },
  );
});

test("the slowest requests are those that match the query, and no watch is among them", async () => {
  const lines = Array.from({ length: 100 }, (_, at) => {
    const namespace = at % 2 ? "shop" : "mail";
    return requestLine(at, "GET", `/api/v1/namespaces/${namespace}/pods/a`, `${(at * 37) % 100}ms`, 200, `id-${at}`);
  });
  const log = lines.join("") + requestLine(100, "WATCH", "/api/v1/namespaces/shop/pods?watch=true", "9m", 200);
  const tookIn = async (query) =>
    slowestRequests((await diagnosisOf(log, query)).slowest).map(({ request }) => request.durationMs);
  expect(await tookIn("")).toEqual([99, 98, 97, 96, 95, 94, 93, 92, 91, 90]);
  expect(await tookIn("ns:shop")).toEqual([99, 97, 95, 93, 91, 89, 87, 85, 83, 81]);
  expect(await tookIn("ns:nowhere")).toEqual([]);
});
