// Everything here runs against one real cluster of two nodes, as starting it is most of the cost.
import { afterAll, beforeAll, describe } from "vitest";
import { type OpenSearch, START_MS, startOpenSearch } from "../support/opensearch.ts";
import { findTool } from "../support/tools.ts";
import { accessTests } from "./opensearch/access.ts";
import { answerTests } from "./opensearch/answers.ts";
import { failureTests } from "./opensearch/failures.ts";
import { followTests } from "./opensearch/follow.ts";
import { monthTests } from "./opensearch/month.ts";
import { INCIDENT_DOCUMENTS } from "./opensearch/support.ts";

const program = findTool("opensearch");

describe.skipIf(!program)("OpenSearch", () => {
  const engine = {} as OpenSearch;
  beforeAll(async () => {
    Object.assign(engine, await startOpenSearch(program as string, { nodes: 2 }));
    await engine.seed("incident", INCIDENT_DOCUMENTS);
  }, 2 * START_MS);
  afterAll(() => engine.stop?.());

  describe("gives the same answer as the files", () => answerTests(engine));
  describe("with a month of lines", () => monthTests(engine));
  describe("following", () => followTests(engine));
  describe("behind a proxy", () => accessTests(engine));
  // The last of these kills a node.
  describe("never gives a short answer", () => failureTests(engine));
});
