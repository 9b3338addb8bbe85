import { expect, test } from "vitest";
import { distinguisher } from "../../src/ui/model/labels.ts";

test.each([
  ["kube-apiserver-cp1.log kube-apiserver-cp2.log", "cp1 cp2"],
  ["node-1/apiserver.log node-2/apiserver.log", "1 2"],
  ["run.apiserver.log run.audit.log", "apiserver audit"],
  ["api.log api.log.1", "log log.1"],
  ["one two", "one two"],
  ["alone.log", "alone.log"],
])("%s are told apart as %s", (written, expected) => {
  const names = written.split(" ");
  expect(names.map(distinguisher(names)).join(" ")).toBe(expected);
});
