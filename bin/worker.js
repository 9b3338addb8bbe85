import module from "node:module";

module.enableCompileCache?.();
await import("../dist/worker.js");
