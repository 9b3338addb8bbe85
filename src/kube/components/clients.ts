// The components of the programs that are the API server's clients, by source file.
import { componentTable } from "./table.ts";

/** Libraries that every program has. */
export const SHARED = componentTable({
  "leader-election": "leaderelection leasecandidate",
  informers: "reflector shared_informer delta_fifo the_real_fifo streamwatcher retrywatcher",
  "api-client": "request round_trippers with_retry warnings memcache client_config client_builder_dynamic",
  events: "event event_broadcaster event_recorder",
  tls: "dynamic_cafile_content dynamic_serving_content tlsconfig named_certificates serving cert_rotation",
  authn: "authentication configmap_cafile_content requestheader_controller",
  authz: "authorization",
  http: "httplog wrap timeout writers",
  lifecycle: "server run main options flags feature_gate envvar secure_serving healthz",
});

export const CONTROLLER_MANAGER = componentTable({
  nodes: "node_lifecycle_controller node_controller rate_limited_queue ttl_controller",
  eviction: "taint_manager taint_eviction device_taint_eviction timed_workers",
  "pod-cidrs": "node_ipam_controller range_allocator cidr_allocator cloud_cidr_allocator cidr_set",
  deployments: "deployment_controller deployment_util progress recreate rollback rolling sync",
  replicasets: "replica_set replica_set_utils replication_controller",
  statefulsets: "stateful_set stateful_set_control stateful_set_utils stateful_pod_control stateful_set_status_updater",
  daemonsets: "daemon_controller daemonset_util update",
  jobs: `job_controller cronjob_controller cronjob_controllerv2 indexed_job_utils tracking_utils
    ttlafterfinished_controller`,
  autoscaling: "horizontal replica_calculator",
  disruption: "disruption",
  endpoints: `endpoints_controller endpointslice_controller endpointslicemirroring_controller topologycache
    servicecidrs_controller`,
  "garbage-collector": "garbagecollector graph_builder gc_controller",
  namespaces: "namespace_controller namespaced_resources_deleter",
  quota: "resource_quota_controller resource_quota_monitor",
  "service-accounts": "serviceaccounts_controller tokens_controller legacy_serviceaccount_token_cleaner",
  certificates: `certificate_controller certificates cleaner pcrcleaner publisher sarapprove signer bootstrapsigner
    tokencleaner`,
  rbac: "clusterroleaggregation_controller",
  pods: "controller_utils controller_ref_manager",
  volumes: `attach_detach_controller actual_state_of_world desired_state_of_world desired_state_of_world_populator
    reconciler node_status_updater operation_generator nestedpendingoperations csi_attacher expand_controller
    pv_controller pv_controller_base pv_protection_controller pvc_protection_controller vac_protection_controller
    selinux_warning_controller plugins probe driver-call`,
  lifecycle: "controllermanager core",
});

export const SCHEDULER = componentTable({
  scheduling: "schedule_one scheduler generic_scheduler factory extender framework default_binder",
  plugins: `filtering scoring fit resource_allocation node_affinity node_ports taint_toleration dynamicresources
    dra_manager`,
  preemption: "preemption default_preemption",
  queue: "scheduling_queue active_queue backoff_queue nominator eventhandlers",
  cache: "cache node_tree snapshot comparer dumper assume_cache",
  volumes: "volume_binding binder scheduler_binder volume_zone volume_restrictions csi non_csi",
  "api-client": "api_dispatcher call_queue",
  lifecycle: "configfile deprecated_insecure_serving",
});

export const KUBELET = componentTable({
  pods: `kubelet kubelet_pods kubelet_getters pod_workers status_manager mirror_client predicate preemption handlers
    pod_startup_latency_tracker config file file_linux apiserver active_deadline`,
  runtime: `kuberuntime_manager kuberuntime_container kuberuntime_container_linux kuberuntime_sandbox kuberuntime_gc
    remote_runtime pod_container_deletor container_gc container_log_manager docker_service docker_sandbox log scope`,
  pleg: "generic evented",
  probes: "prober prober_manager worker",
  images: "image_gc_manager image_manager image_pull_manager kuberuntime_image remote_image",
  eviction: "eviction_manager memory_threshold_notifier threshold_notifier_linux oom_watcher_linux",
  "node-status": `kubelet_node_status setters nodelease controller nodeshutdown_manager nodeshutdown_manager_linux
    node_startup_latency_tracker`,
  volumes: `kubelet_volumes volume_manager reconciler reconciler_common reconciler_new reconstruct reconstruct_common
    reconstruct_new desired_state_of_world_populator actual_state_of_world operation_generator operation_executor
    nestedpendingoperations csi_plugin csi_mounter csi_attacher mount_linux configmap secret projected empty_dir plugins
    probe driver-call plugin_manager plugin_watcher`,
  resources: `container_manager_linux cgroup_manager_linux node_container_manager_linux qos_container_manager_linux
    pod_container_manager_linux cpu_manager memory_manager topology_manager policy_none policy_static state_mem
    state_checkpoint allocation_manager manager`,
  stats: `cadvisor_stats_provider cri_stats_provider fs_resource_analyzer summary_sys_containers volume_stat_calculator
    sysinfo factory fs`,
  network: "kubelet_network kubelet_network_linux dns cni",
  certificates: "bootstrap certificate_manager certificate_store transport token_manager csr",
  lifecycle: "server_v1 ratelimit watchdog_linux",
});
