// Lets kaplore's worker threads load TypeScript. Vitest itself compiles it for the main thread.
import { isMainThread } from "node:worker_threads";

if (!isMainThread) (await import("tsx/esm/api")).register();
