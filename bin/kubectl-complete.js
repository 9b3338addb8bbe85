#!/usr/bin/env node
// kubectl's own completion runs this for the words after `kubectl kaplore`.
process.argv.splice(2, 0, "__complete");
await import("./kaplore.js");
