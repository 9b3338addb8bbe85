require("node:module").enableCompileCache?.();
require("../dist/worker.cjs");
