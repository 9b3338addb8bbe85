// What a log could not have shown, so that its silence is not read as health.
import { API_SERVER } from "../../kube/programs.ts";
import { coded } from "../../store/read-column.ts";
import type { Lives } from "./lives.ts";
import type { Sightings } from "./sightings.ts";

/** From this release a trace needs `-v=2`. */
const QUIET_TRACES_MINOR = 31;

export function blindSpotsOf(parts: Sightings[], { events }: Lives, program: string | undefined): string[] {
  if (!parts.length) return [];
  const kinds = new Set(parts.flatMap(({ segment }) => coded(segment, "kind").values));
  const hasAudit = kinds.has("request audit");
  const hasLines = kinds.has("request");
  const hasTraces = kinds.has("trace") || kinds.has("request trace");
  const start = events.findLast(({ stage }) => stage === "start");
  if (program && program !== API_SERVER)
    return [`This is the log of ${program}: the API server's own faults show here only as errors.`];
  if (hasAudit && !start && !hasTraces && !kinds.has(null)) {
    return [
      "An audit log shows only the requests that its policy keeps, and not restarts, lost etcd connections or TLS errors.",
    ];
  }
  const minor = Number(start?.detail?.split(".")[1]);
  const verbosity = Number(events.findLast(({ stage }) => stage === "verbosity")?.detail ?? (hasLines ? 3 : 0));
  const seesAllRequests = hasLines || hasAudit;
  const mayLackTraces = !hasTraces && !hasAudit && verbosity < 2;
  const spots = [
    mayLackTraces &&
      minor >= QUIET_TRACES_MINOR &&
      "Traces are off below -v=2 in this version, so slow requests, etcd stalls and slow webhooks cannot be seen.",
    mayLackTraces &&
      !start &&
      "There are no traces. From 1.31 they need -v=2, so slow requests may have gone unlogged.",
    !seesAllRequests &&
      "Only requests slower than 500 ms can leave a record: throttling (429) and other status codes need -v=3 or the audit log.",
    !hasAudit && "Users are not named, and denials by mutating webhooks are not logged; the audit log has both.",
    verbosity < 2 && "Failed health checks are logged only from -v=2.",
    verbosity < 5 && minor > 17 && "Failed TLS handshakes may not be logged below -v=5.",
    !start && "The log does not include the server's start, so its version and what came before are unknown.",
  ];
  return spots.filter((spot) => typeof spot === "string");
}
