// Facts about a process: when it started, began to serve, and ended.
import { programNamed } from "../../kube/programs.ts";
import type { FactKind } from "../kind.ts";
import type { Observation } from "../symptom.ts";

/** systemd and a pod's status tell of another program, which becomes the subject. */
function about(name: string | undefined): Observation | undefined {
  const named = programNamed(name ?? "");
  return named && /^(?:$|\.)/.test(named.rest) ? { subject: named.program } : undefined;
}

const start: FactKind = {
  name: "start",
  gapMs: 0,
  signatures: [
    {
      literal: ["Version: v", 'version="v', "Scheduler version v"],
      pattern:
        /^(?<banner>Version: |"Starting(?: Kubernetes Scheduler)?" version="|"Kubelet version" kubeletVersion="|Starting Kubernetes Scheduler version )(?<version>v\d+\.\d+[^\s"]*)/,
      files: /^(?:server|controllermanager)$/,
      isInfo: true,
      samples: ["Version: v1.30.3", '"Starting" version="v1.30.3"', '"Kubelet version" kubeletVersion="v1.30.3"'],
    },
    {
      literal: ["starting an etcd server", "etcd Version: "],
      pattern: /(?:^"starting an etcd server".*? etcd-version="|^(?:etcdmain: )?etcd Version: )(?<version>\d[^\s"]*)/,
      isInfo: true,
      details: { banner: "etcd" },
      // A first start lists every member.
      read: (text) => ({ details: { object: / initial-cluster="([^"]+)"/.exec(text)?.[1] } }),
      samples: ['"starting an etcd server" etcd-version="3.5.16"', "etcdmain: etcd Version: 3.4.16"],
    },
    {
      literal: ["Starting k3s ", "Starting rke2 "],
      pattern: /^Starting (?<banner>\w+) (?:agent )?(?<version>v\d\S*)/,
      samples: ["Starting k3s v1.30.3+k3s1 (f6466040)"],
    },
    {
      literal: ["Scheduled restart job", "scheduling restart"],
      pattern: /^(?<name>\S+?):? (?:Scheduled restart job|.*scheduling restart)/,
      details: { banner: "systemd" },
      read: (_, { name }) => about(name),
      samples: ["kubelet.service: Scheduled restart job, restart counter is at 4."],
    },
  ],
};

const serving: FactKind = {
  name: "serving",
  gapMs: 0,
  signatures: [
    {
      literal: ["Serving securely on", "ready to serve client requests", "Started kubelet", " is up and running"],
      pattern:
        /^Serving securely on |^"?(?:embed: )?ready to serve client|^"?Started kubelet|^(?:k3s|rke2) (?:agent )?is up/,
      isInfo: true,
      samples: ["Serving securely on [::]:6443", "embed: ready to serve client requests", '"Started kubelet"'],
    },
  ],
};

const stop: FactKind = {
  name: "stop",
  signatures: [
    {
      literal: [
        "Shutting down kubernetes service endpoint reconciler",
        "[graceful-termination] shutdown event",
        "Stopped listening on ",
        "received signal; shutting down",
        " signal, shutting down...",
        "Requested to terminate",
        "finished without leader elect",
        "Shutdown request received",
        "Received signal to terminate",
      ],
      isInfo: true,
    },
    {
      literal: ["Stopping ", ".service: Succeeded", ".service: Deactivated successfully"],
      pattern:
        /^Stopping Service for snap application (?<service>\S+?)\.\.\.|^(?:Stopping )?(?<name>[\w.@-]+\.service)(?: - |: Succeeded|: Deactivated)|^Stopping (?<object>kubelet|Lightweight Kubernetes|Rancher Kubernetes Engine)\b/,
      read: (_, { name, service, object }) =>
        about(name ?? service ?? { L: "k3s", R: "rke2" }[object?.[0] ?? ""] ?? object),
      samples: ["kubelet.service: Deactivated successfully.", "Stopping Lightweight Kubernetes..."],
    },
  ],
};

const exit: FactKind = {
  name: "exit",
  gapMs: 0,
  signatures: [
    {
      literal: "ain process exited",
      pattern: /^(?<name>\S+): [Mm]ain process exited, code=(?<reason>\w+), status=(?<status>[\w/]+)/,
      read: (_, { name }) => about(name),
      samples: ["kube-apiserver.service: Main process exited, code=killed, status=9/KILL"],
    },
    {
      literal: "start operation timed out",
      pattern: /^(?<name>\S+): start operation/,
      details: { status: "timeout" },
      read: (_, { name }) => about(name),
      samples: ["k3s.service: start operation timed out. Terminating."],
    },
    {
      literal: '"Container terminated"',
      pattern:
        /container="(?<name>[^"]+)"(?: node="(?<host>[^"]+)")?(?: reason="(?<reason>(?!OOMKilled)\w+)")? exitCode=(?<status>\d+)/,
      isInfo: true,
      read: (text, { name }) => (/ pod="(?:kube-system|openshift-[\w-]+)\//.test(text) ? about(name) : undefined),
      samples: [
        '"Container terminated" pod="kube-system/etcd-cp1" container="etcd" node="cp1" reason="Error" exitCode=2',
      ],
    },
  ],
};

const verbosity: FactKind = {
  name: "verbosity",
  gapMs: 0,
  signatures: [
    { literal: "FLAG: --v=", pattern: /^FLAG: --v="(?<status>\d+)"/, isInfo: true, samples: ['FLAG: --v="2"'] },
  ],
};

export const LIFECYCLE_FACTS = [start, serving, stop, exit, verbosity];
