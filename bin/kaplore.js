#!/usr/bin/env node
import module from "node:module";

// Node 22 and later keep the compiled bundles between runs.
module.enableCompileCache?.();
await import("../dist/cli.js");
