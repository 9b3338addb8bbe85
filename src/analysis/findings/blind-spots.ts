// What a log could not have shown, so that its silence is not read as health.
import type { ControlPlane } from "../../kinds/control-plane.ts";
import type { Lifecycle } from "../../kinds/episode.ts";
import { listed } from "../../kinds/wording.ts";
import { ETCD, hasApiServer, isControlPlane } from "../../kube/programs.ts";
import { groupBy } from "../../util/collections.ts";

/** From this release a trace needs `-v=2`. */
const QUIET_TRACES_MINOR = 31;

function auditSpots({ records }: Lifecycle): (string | false)[] {
  const hasOnlyAudit = [...records].every((sort) => sort.includes("audit"));
  return [
    hasOnlyAudit &&
      "An audit log shows only the requests that its policy keeps, and not restarts, lost etcd connections or TLS errors.",
    records.has("slow audit without latencies") &&
      !records.has("slow audit with latencies") &&
      !records.has("trace") &&
      "Slow requests have no latency annotations in this audit log, so it cannot say whether they waited for etcd or a webhook.",
    records.has("failed audit without message") &&
      !records.has("message") &&
      "This audit log has no error messages, so it cannot say why requests failed.",
  ];
}

function serverSpots({ records, version, verbosity: stated, runs }: Lifecycle): (string | false)[] {
  if (![...records].some((sort) => !sort.includes("audit"))) return [];
  const hasAudit = [...records].some((sort) => sort.includes("audit"));
  const hasLines = records.has("request line");
  const hasStart = runs.some(({ start }) => start);
  const minor = Number(version?.split(".")[1]);
  const verbosity = stated ?? (hasLines ? 3 : 0);
  const mayLackTraces = !records.has("trace") && !records.has("slow audit with latencies") && verbosity < 2;
  // Verbosity is logged at the start, so without that it is not known.
  const isKnownBelow = (level: number): boolean => verbosity < level && (hasStart || level > 2);
  return [
    mayLackTraces &&
      minor >= QUIET_TRACES_MINOR &&
      "Traces are off below -v=2 in this version, so slow requests, etcd stalls and slow webhooks cannot be traced.",
    mayLackTraces &&
      !version &&
      "There are no traces. From 1.31 they need -v=2, so slow requests may have gone unlogged.",
    !hasLines &&
      !hasAudit &&
      "Only requests slower than 500 ms can leave a record: throttling (429) and other status codes need -v=3 or the audit log.",
    !hasAudit && "Users are not named, and denials by mutating webhooks are not logged; the audit log has both.",
    isKnownBelow(2) && "Failed health checks are logged only from -v=2.",
    isKnownBelow(5) && minor > 17 && "Failed TLS handshakes may not be logged below -v=5.",
    !hasStart && "The log does not include the server's start, so its version and what came before are unknown.",
  ];
}

export function blindSpotsOf({ instances }: ControlPlane): string[] {
  const logged = instances.filter(({ logs }) => logs.length);
  const programs = [...new Set(logged.flatMap(({ program }) => (program && isControlPlane(program) ? program : [])))];
  const isAnyNamed = logged.some(({ program }) => program);
  const servers = logged.filter(({ program }) => hasApiServer(program) && (program !== null || !isAnyNamed));
  const spots = servers.flatMap((server) =>
    [...auditSpots(server), ...serverSpots(server)].flatMap((text) => (text ? { server, text } : [])),
  );
  const ofServers = Array.from(
    groupBy(spots, ({ text }) => text),
    ([text, own]) =>
      own.length === servers.length ? text : `${listed(own.map(({ server }) => server.label))}: ${text}`,
  );
  if (servers.length) return ofServers;
  const seen = programs.length ? programs : logged.flatMap(({ program }) => program ?? []);
  const unseen = programs.includes(ETCD) ? "what its clients suffered" : "the API server's and etcd's own faults";
  return [
    `This is the log of ${listed([...new Set(seen)])}, with none of the API server's: it shows ${unseen} only in part.`,
  ];
}
