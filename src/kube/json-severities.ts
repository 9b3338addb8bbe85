// JSON logging writes klog's warnings and fatal errors as information. These are the ones that can be told by their words.

/** Patterns for the start of a message. */
const WARNINGS = [
  "Failed calling webhook, failing (?:open|closed) ",
  'rejected by webhook "',
  String.raw`(?:\[core\] (?:\[[^\]]*\] ?)?)?grpc: addrConn\.createTransport failed`,
  "watch chan error: ",
  "Terminating all watchers from cacher ",
  String.raw`\S+: (?:failed to list \S|watch of .{1,200} ended with)`,
  "no RequestInfo found in the context",
  "failed to download ",
  "failed to discover some groups",
  String.raw`Skipping API \S+ because it has no resources`,
  "Resetting endpoints for master service ",
  "No CIDR for service cluster IPs specified",
  "Setting (?:deprecated|GA) feature gate ",
  "FlexVolume: driver call failed",
  "Flexvolume plugin directory at ",
];

const FATAL_ERRORS = ['PostStartHook "[^"]+" failed', "Error creating leases: ", "leaderelection lost$"];

const anyOf = (patterns: string[]): RegExp => new RegExp(`^(?:${patterns.join("|")})`);
const [WARNING, FATAL] = [anyOf(WARNINGS), anyOf(FATAL_ERRORS)];

/** The severity that klog's text format gives a message which JSON logging wrote at verbosity 0. */
export const severityInText = (message: string): "info" | "warning" | "fatal" =>
  WARNING.test(message) ? "warning" : FATAL.test(message) ? "fatal" : "info";
