// etcd's components. As JSON a line names its package and file, and as text up to 3.4 only its package.
import { componentTable } from "./table.ts";

/** By `package/file`, or else by the package's last name. */
const PLACES = componentTable({
  raft: "raft etcdserver/raft etcdserver/zap_raft",
  peers: "rafthttp etcdserver/cluster_util netutil",
  disk: "wal snap backend fileutil schema storage bbolt etcdserver/backend etcdserver/storage etcdserver/snapshot_merge",
  requests: `v3rpc v2http txn apply read traceutil etcdserver/util etcdserver/v3_server etcdserver/apply`,
  compaction: "compactor v3compactor mvcc/kvstore_compaction mvcc/index mvcc/hash",
  store: "mvcc",
  membership: "membership discovery v3discovery",
  leases: "lease v3rpc/lease",
  alarms: "alarm v3alarm etcdserver/quota storage/quota etcdserver/corrupt",
  health: "etcdhttp v3rpc/health",
  auth: "auth",
  grpc: "zapgrpc grpclog",
  lifecycle: "etcdmain embed etcdserver api flags osutil version featuregate transport verify",
});

/** The package `etcdserver` does nearly everything, and in a text log nothing else tells its files apart. */
const MESSAGES: readonly (readonly [RegExp, string])[] = [
  [/ to execute|failed to apply request|ReadIndex|read index/, "requests"],
  [/heartbeat on time|server is likely overloaded|leadership transfer|election tick/, "raft"],
  [/[Cc]ompact/, "compaction"],
  [/alarm|backend quota|orrupt/, "alarms"],
  [/revoke/, "leases"],
  [/reach the peer|version of member/, "peers"],
  [/publish|added member|removed member|removed from the cluster/, "membership"],
  [/snapshot|defragment/, "disk"],
  [/rejected connection/, "tls"],
];
const BROAD_PLACES = new Set([
  "etcdserver",
  "etcdserver/server",
  "embed",
  "embed/config_logging",
  "mvcc",
  "mvcc/kvstore",
]);

const CALLER = /(?:([\w-]+)(?:@[^/]*)?\/)?(\w+)\.go:/;
const TEXT_PACKAGE = /^(?:[a-z\d]+\/)*([a-z\d]+): /;

function placesOf(source: string, message: string): string[] {
  const [, folder, file] = CALLER.exec(source) ?? [];
  return file ? [`${folder}/${file}`, folder] : (TEXT_PACKAGE.exec(message)?.slice(1) ?? []);
}

/** `logger` is `raft` on raft's own lines. */
export function etcdComponent(source: string, message: string, logger: string | undefined): string | undefined {
  if (logger === "raft" || logger === "bbolt") return PLACES.get(logger);
  const places = placesOf(source, message);
  const byMessage = BROAD_PLACES.has(places[0]) ? MESSAGES.find(([words]) => words.test(message))?.[1] : undefined;
  return byMessage ?? PLACES.get(places[0]) ?? PLACES.get(places[1]);
}
