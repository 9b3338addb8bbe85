import { describe } from "vitest";
import { rotationStories } from "./rotations.ts";

describe("following a local file", () => rotationStories(""));
