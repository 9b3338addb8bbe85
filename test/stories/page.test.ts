import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { writePage } from "../../src/output/page.ts";
import { KAPLORE } from "../support/terminal.ts";

const request = "GET pods local-path-storage/helper-pod-create-pvc-f900da18-1921-47af-8c55-0123456789ab";
const table = [
  ["Took", "Request", "Client"],
  ["1.21 s", request, "percona-xtradb-cluster-operator"],
];

test("a table fits the page, and shows where its widest column was cut", () => {
  const [, row] = writePage([{ table }], "text").split("\n");
  expect(row).toHaveLength(110);
  expect(row).toMatch(/^ {2}1\.21 s {2}GET pods .*… {2}percona-xtradb-cluster-operator$/);
});

test("a Markdown table keeps a long name whole", () => {
  expect(writePage([{ table }], "markdown")).toContain(request);
});

test("a report does not call a file that is no log healthy", () => {
  const page = execFileSync(process.execPath, [KAPLORE, "report"], { input: "milk\neggs\n", encoding: "utf8" });
  expect(page).toContain("Is this a Kubernetes log?");
  expect(page).not.toContain("Nothing went wrong");
});
