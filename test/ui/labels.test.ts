import { expect, test } from "vitest";
import { distinguisher } from "../../src/ui/model/labels.ts";

test.each([
  ["kube-apiserver-cp1.log kube-apiserver-cp2.log", "cp1 cp2"],
  ["node-1/apiserver.log node-2/apiserver.log", "1 2"],
  ["run.apiserver.log run.audit.log", "apiserver audit"],
  ["api.log api.log.gz", "log log.gz"],
  ["incident.log incident-audit.log.gz", "incident incident-audit"],
  ["one two", "one two"],
  ["all-alone.log", "all-alone"],
])("%s are told apart as %s", (written, expected) => {
  const names = written.split(" ");
  expect(names.map(distinguisher(names)).join(" ")).toBe(expected);
});
