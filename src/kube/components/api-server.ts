// The API server's components.
import { componentTable } from "./table.ts";

const FILES = componentTable({
  etcd: `client clientconn endpoint passthrough logging retry_interceptor etcd3 compact store storage_factory watcher
    object_count_tracker balancer_conn_wrappers controlbuf stats`,
  "watch-cache": "cacher watch_cache cache_watcher reflector",
  admission: "dispatcher plugins admission policy_source initialization",
  aggregator: `aggregator apiservice_controller available_controller local_available_controller
    remote_available_controller autoregister_controller handler_proxy`,
  discovery: "handler handler_discovery",
  crd: `apiapproval_controller crd_finalizer crdregistration_controller customresource_discovery_controller
    customresource_handler establishing_controller naming_controller nonstructuralschema_controller`,
  authn: "authentication cluster_authentication_trust_controller claims",
  authz: "authorization rbac storage_rbac graph_populator webhook",
  apf: "apf_controller apf_filter priority-and-fairness queueset storage_flowcontrol strategy",
  http: "httplog wrap timeout finisher writers status errors get watch upgradeaware fieldmanager",
  tls: "dynamic_cafile_content dynamic_serving_content tlsconfig named_certificates",
  "service-ip": "alloc cidrallocator default_servicecidr_controller repairip services rest",
  audit: "audit reader",
  lifecycle: `server run options flags feature_gate registry master instance apis api_enablement genericapiserver
    secure_serving healthz cache shared_informer controller_utils lease gc_controller storage_scheduling
    system_namespaces_controller controller hooks deleted_kinds`,
});

const BY_MESSAGE: readonly (readonly [RegExp, string])[] = [
  [/^quota admission added evaluator/, "quota"],
  [/ailed calling webhook|rejected by webhook/, "admission"],
  [/conversion webhook for/, "crd"],
  [/etcdserver:|mvcc:|logger="etcd-client"/, "etcd"],
  [/legacy_token_tracking|legacy-service-account-token-tracking|webhook authenticator/, "authn"],
  [/http: TLS handshake error|httputil:|^http2: /, "http"],
  // gRPC, which is how the server reaches etcd, logs under the name of whatever file called it.
  [/^(?:\[(?:core|transport)\] |grpc: |balancerWrapper: |ccResolverWrapper: |parsed scheme: )/, "etcd"],
];
const OPENAPI = /penAPI|Error updating APIService/;

/** Many packages have a file of one of these names, or log on behalf of others: only the message tells them apart. */
const SHARED_FILES = new Set(["", "controller", "aggregator", "log", "secure_serving", "server", "webhook"]);

/** `file` is a stem such as `dispatcher`. An error can pass on any subsystem's complaint, so it is always read. */
export function serverComponent(file: string, text: string, isTrouble: boolean): string | undefined {
  if (isTrouble || SHARED_FILES.has(file) || file.startsWith("asm_")) {
    for (const [message, component] of BY_MESSAGE) if (message.test(text)) return component;
    if ((file === "controller" || file === "aggregator") && OPENAPI.test(text)) return "openapi";
  }
  return FILES.get(file);
}
