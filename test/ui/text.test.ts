import fc from "fast-check";
import { expect, test } from "vitest";
import { edit, editing } from "../../src/ui/state/editor.ts";
import { fitted, fittedName, highlight, highlightAll, span, spread, textOf, widthOf } from "../../src/ui/text/line.ts";
import { MATCH, RED } from "../../src/ui/text/style.ts";
import { chop, wrap } from "../../src/ui/text/wrap.ts";

const texts = fc
  .array(fc.constantFrom("a", "word ", " ", "日", "本語", "🙂", "e\u0301"))
  .map((parts) => parts.join(""));

test("fitted text is exactly as wide as asked, wide characters and all", () => {
  fc.assert(
    fc.property(texts, texts, fc.integer({ min: 1, max: 30 }), (left, right, width) => {
      expect(widthOf(fitted([span(left), span(right)], width))).toBe(width);
      expect(widthOf(fittedName([span(left), span(right)], width))).toBe(width);
      expect(widthOf(spread([span(left)], [span(right)], width))).toBe(width);
    }),
    { seed: 1 },
  );
});

test("wrapping loses nothing but spaces, and overflows nowhere", () => {
  fc.assert(
    fc.property(texts, fc.integer({ min: 2, max: 12 }), (text, width) => {
      const rows = wrap([span(text)], width);
      expect(rows.map(textOf).join("").replaceAll(" ", "")).toBe(text.replaceAll(" ", ""));
      expect(Math.max(...rows.map(widthOf))).toBeLessThanOrEqual(width);
    }),
    { seed: 1 },
  );
});

test.each([
  ["agent percona-xtradb-cluster-operator", ["agent ", "percona-xtradb-cluster-operator"]],
  ["slowest Call validating webhooks 2 s", ["slowest Call validating webhooks", "2 s"]],
  ["PUT /apis/apps/v1/namespaces/openstack/pods", ["PUT /apis/apps/v1/namespaces/", "openstack/pods"]],
  ["PUT /api/v1/namespaces/shop/secrets", ["PUT /api/v1/namespaces/shop/", "secrets"]],
  ["accept:application/json,id:18-d82b-0592", ["accept:application/json,", "id:18-d82b-0592"]],
  ["x".repeat(40), ["x".repeat(32), "x".repeat(8)]],
])("%s is wrapped between words, or else after a joint", (text, rows) => {
  expect(wrap([span(text)], 32).map(textOf)).toEqual(rows);
});

test("control characters are spelled out", () => {
  expect(span("a\x1b[2J\tb\nc\r").text).toBe("a^[[2J  b ↵ c^M");
});

test("a mark crosses from one span into the next", () => {
  expect(highlight([span("web", RED), span("hooks")], [[1, 7]], MATCH)).toEqual([
    span("w", RED),
    span("eb", MATCH),
    span("hook", MATCH),
    span("s"),
  ]);
});

test("what is found across lines is marked in each", () => {
  const lines = [[span("ab")], [span("cd")], [span("ef")]];
  expect(highlightAll(lines, () => [[1, 4]], MATCH)).toEqual([
    [span("a"), span("b", MATCH)],
    [span("c", MATCH), span("d")],
    [span("ef")],
  ]);
});

test.each([
  [["backspace"], "ns:shop 日|"],
  [["left", "left", "x"], "ns:shop x|日🙂"],
  [["ctrl+w"], "ns:shop |"],
  [["home", "delete", "ctrl+right", "ctrl+k"], "s:shop|"],
  [["ctrl+left", "ctrl+u"], "|日🙂"],
  [["f5"], "ns:shop 日🙂|"],
])("the line editor obeys %j", (names, expected) => {
  const { text, caret } = names.reduce((editor, name) => edit(editor, { name }), editing("ns:shop 日🙂"));
  expect(`${text.slice(0, caret)}|${text.slice(caret)}`).toBe(expected);
});

test("chopping loses nothing, and overflows nowhere", () => {
  fc.assert(
    fc.property(texts, texts, fc.integer({ min: 4, max: 20 }), (left, right, width) => {
      const rows = chop([span(left), span(right, RED)], width);
      expect(rows.map(textOf).join("")).toBe(left + right);
      expect(Math.max(...rows.map(widthOf))).toBeLessThanOrEqual(width);
    }),
    { seed: 1 },
  );
});

test("a name that is cut keeps both of its ends", () => {
  expect(textOf(fittedName([span("etcd-cka-controller1")], 12))).toBe("etcd-c…ller1");
});
