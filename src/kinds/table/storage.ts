// What the API server does with objects on their way to and from storage, and with its audit records.

import { MINUTE } from "../../util/time.ts";
import type { Kind, Verdict } from "../kind.ts";
import { onOneHost } from "../mechanisms.ts";
import { forSoLong, gist, listed, optional, times } from "../wording.ts";

export const kmsFailure: Kind = {
  name: "kms-failure",
  help: {
    seen: "The KMS plug-in that encrypts stored objects cannot be used. Nothing shows damage to the data.",
    severity: "Critical",
  },
  depth: "dependency",
  gapMs: MINUTE,
  signatures: [
    {
      literal: [
        "remote KMS provider",
        "failed to decrypt DEK",
        "failed to encrypt DEK",
        "status section of the healthz check for KMS",
        "healthz check for KMS Provider",
      ],
      isInfo: true,
    },
    {
      literal: ["unable to transform key", "error while decrypting key", "failed to decrypt data"],
      pattern: /rpc error|dial unix|deadline exceeded|nil transformer/,
      samples: [
        'unable to transform key "/registry/secrets/shop/db": rpc error: code = Unavailable desc = dial unix /run/kms.sock: connect: connection refused',
      ],
    },
    { literal: "[-]kms-provider", isEcho: true, isInfo: true },
  ],
  judge: (evidence) => ({
    severity: "critical",
    title: `The KMS plug-in failed${forSoLong(evidence.lastedMs)}${optional(": ", /dial unix [^"]+|desc = (?!.*desc = )[^"\n]{1,120}/.exec(evidence.message)?.[0].replace("desc = ", ""))}`,
    details: ["Encrypted objects cannot be read or written without it. Nothing shows that the stored data is damaged."],
    advice: "Check the plug-in's pod, its socket and its cloud credentials, on each server's host.",
  }),
};

export const storageUnreadable: Kind = {
  name: "storage-unreadable",
  help: { seen: "A stored object cannot be decrypted or decoded. The subject is the resource.", severity: "Critical" },
  depth: "dependency",
  gapMs: MINUTE,
  isNeverRoutine: true,
  signatures: [
    {
      literal: [
        "unable to transform key",
        "no matching prefix found",
        "no matching key was found",
        "failed to decrypt data",
        "invalid padding on input",
      ],
      pattern: /^(?:.*?key "(?<object>(?:\/registry)?\/?(?:[\w-]+\.[\w.-]+\/){0,2}(?<subject>[\w-]+)[^"]*))?/s,
      details: { mark: "encrypted" },
      samples: [
        'failed to list *core.Secret: unable to transform key "/registry/secrets/shop/db": no matching prefix found',
      ],
    },
    {
      literal: "ailed to list ",
      pattern:
        /ailed to list \*?(?<subject>[\w.]+): (?:couldn't get version\/kind|proto: |no kind |unable to decode|illegal base64 data)/,
      samples: ["failed to list *core.Pod: proto: illegal wireType 7"],
    },
    { literal: ["corrupt object", "object not decodable"] },
  ],
  judge(evidence): Verdict | undefined {
    const isEncrypted = evidence.has("encrypted");
    const keys = evidence.values("object");
    return {
      severity: "critical",
      title: `Stored ${evidence.subject ?? "objects"} could not be ${isEncrypted ? "decrypted" : "decoded"}, ${times(evidence.count)}${optional(": ", listed(keys))}`,
      details: ["One unreadable object fails every list of its resource, so the watch cache never fills."],
      advice: isEncrypted
        ? "Put the key or provider that wrote it back in the encryption configuration, on every server."
        : "Check whether a newer release wrote it, and run that release again. Take a snapshot of etcd before changing anything there.",
    };
  },
};

const AUDIT_ADVICE: readonly (readonly [RegExp, string])[] = [
  [/can't rename log file/, "Mount the audit log's folder into the pod, not the file itself."],
  [
    /buffer queue blocked/,
    "The backend is too slow for the rate of events: speed it up, raise its buffer, or log less.",
  ],
];

export const auditFailure: Kind = {
  name: "audit-failure",
  help: { seen: "An audit backend, which is the subject, failed to take events.", severity: "A warning" },
  depth: "call",
  gapMs: MINUTE,
  signatures: [
    {
      literal: "Error in audit plugin",
      pattern: /plugin '(?<subject>\w+)'/,
      samples: ["Error in audit plugin 'log' affecting 1 audit events: can't rename log file: device or resource busy"],
    },
  ],
  causedBy: [
    {
      kinds: ["resource-exhausted"],
      when: (audit, full) => audit.subject === "log" && full.cause !== "memory" && onOneHost(audit, full),
    },
  ],
  judge: ({ subject, count, message }) => ({
    severity: "warning",
    title: `The audit ${subject} backend failed ${times(count)}: ${gist(message).replace(/^.*?audit events: /, "")}`,
    details: ["Those audit events are lost. In blocking-strict mode their requests fail too."],
    advice:
      AUDIT_ADVICE.find(([pattern]) => pattern.test(message))?.[1] ??
      "Check the backend: its file and folder, or its receiver.",
  }),
};
