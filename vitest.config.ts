import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.{ts,tsx}"],
    testTimeout: 60_000,
    hookTimeout: 60_000,
    setupFiles: ["test/support/state-home.ts"],
    // Worker threads inherit these, and so run from source too.
    execArgv: ["--conditions=kaplore-source", "--import", new URL("test/support/typescript.mjs", import.meta.url).href],
  },
});
