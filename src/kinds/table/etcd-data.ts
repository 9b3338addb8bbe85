// etcd's disk, and what is stored on it.

import { MINUTE, SECOND } from "../../util/time.ts";
import { formatDuration, plural } from "../../util/units.ts";
import type { ControlPlane } from "../control-plane.ts";
import { mainWriter } from "../culprits.ts";
import type { Lifecycle } from "../episode.ts";
import { recast } from "../episode.ts";
import type { Kind, Verdict } from "../kind.ts";
import { onOneHost } from "../mechanisms.ts";
import { isAudited } from "../requests.ts";
import { forSoLong, gist, listed, optional, times } from "../wording.ts";

/** A member goes by its name where any log gives it. */
const memberName = (instance: Lifecycle, plane: ControlPlane): string | undefined =>
  plane.members.find((member) => member.instance === instance)?.name ?? instance.host ?? undefined;

export const etcdSlowDisk: Kind = {
  name: "etcd-slow-disk",
  help: {
    seen: "etcd took over a second to sync its log to disk. The subject is the member. Late heartbeats alone do not count.",
    severity: "A warning; critical from 5 s",
  },
  depth: "etcd",
  gapMs: 15 * SECOND,
  isNeverRoutine: true,
  splitBy: ({ instance }) => instance.label,
  signatures: [
    {
      literal: ["slow fdatasync", "sync duration of"],
      pattern: /(?:took="|sync duration of )(?<took>[^\s",]+)/,
      samples: [
        '"slow fdatasync" took="1.78s" expected-duration="1s"',
        "wal: sync duration of 1.75s, expected less than 1s",
      ],
    },
  ],
  lookAlikes: ["etcdserver: failed to send out heartbeat on time (exceeded the 100ms timeout for 832ms)"],
  select: (episodes, plane) => episodes.map((each) => recast(each, { subject: memberName(each.instance, plane) })),
  judge: ({ subject, count, lastedMs, worstMs }) => ({
    severity: worstMs >= 5 * SECOND ? "critical" : "warning",
    title: `etcd's disk${optional(" on ", subject)} was slow${count > 1 ? forSoLong(lastedMs) : ""}: ${plural(count, "sync")}${count > 1 ? ", the worst" : " took"} ${formatDuration(worstMs)}`,
    details: ["Each write waits for a sync, which should take under 10 ms. etcd logs only those over a second."],
    advice: `Check ${subject ? `${subject}'s` : "that"} disk: etcd_disk_wal_fsync_duration_seconds, and what else writes to it. etcd needs a disk of its own.`,
  }),
};

export const etcdFull: Kind = {
  name: "etcd-full",
  help: {
    seen: "etcd's database reached its quota, and refuses writes. This is not a full disk.",
    severity: "Critical",
  },
  depth: "etcd",
  gapMs: MINUTE,
  isNeverRoutine: true,
  signatures: [
    {
      literal: ["exceeded backend quota", "NOSPACE"],
      pattern:
        /exceeded backend quota(?:.*quota-size="(?<status>[^"]+)")?|alarm raised|due to|NOSPACE raised|ALARM NOSPACE/,
      unless: /disarm/,
      isEcho: true,
      samples: [
        '"alarm raised" alarm="NOSPACE" from="8e9e05c52164694d"',
        "etcdserver: alarm NOSPACE raised by peer 8e9e05c52164694d",
      ],
    },
    { literal: "etcdserver: no space", isEcho: true },
    { literal: "database space exceeded", isInfo: true },
  ],
  judge(evidence, plane): Verdict | undefined {
    const culprit = mainWriter(evidence, plane);
    return {
      severity: "critical",
      title: `etcd's database reached its quota${optional(" of ", evidence.values("status")[0])}${evidence.isOnlyEchoes ? "" : `: ${plural(evidence.count, "write")} failed`}`,
      details: ["It stores nothing new until the alarm is cleared. Reads go on."],
      advice: `${culprit ? `Stop ${culprit.user} first. ` : ""}Take a snapshot, compact, defragment each member in turn, and run \`etcdctl alarm disarm\`. ${culprit ? "Raise --quota-backend-bytes if that leaves no room." : "Then find what grew: apiserver_storage_objects."}`,
      culprit,
    };
  },
};

export const etcdCorrupt: Kind = {
  name: "etcd-corrupt",
  help: { seen: "etcd cannot read its own files, or its members' data differ.", severity: "Critical" },
  depth: "etcd",
  gapMs: 6 * MINUTE,
  isNeverRoutine: true,
  signatures: [
    {
      literal: [
        "failed to recover v3 backend from snapshot",
        "recovering backend from snapshot error",
        "walpb: crc mismatch",
        "wal: crc mismatch",
        "snap: crc mismatch",
        "cannot be repaired",
        "snap file is corrupt",
        "corrupted snapshot file",
        "failed to find [SNAPSHOT-INDEX].snap.db",
        "wal: file not found",
        "mismatched hashes",
        "failed to repair WAL",
        "wal: max entry size limit exceeded",
        "freepages: failed to get all reachable pages",
        "invalid freelist page",
        "Page expected to be:",
        "found data inconsistency with peers",
        "etcdserver: corrupt cluster",
        "Was the raft log corrupted, truncated, or lost",
        "does not match with snapshot (index",
      ],
    },
    {
      literal: ["hash mismatch", "found different hash", "alarm CORRUPT", 'alarm="CORRUPT', "alarm:CORRUPT"],
      pattern: /CORRUPT|revision|member|peer/,
      unless: /disarm/,
      samples: ['"alarm raised" alarm="CORRUPT" from="8e9e05c52164694d"'],
    },
    {
      literal: ["failed to open database", "cannot open database at"],
      pattern: /invalid database|checksum error|file size too small/,
      samples: ['"failed to open database" path="/var/lib/etcd/member/snap/db" error="invalid database"'],
    },
    {
      literal: ["go.etcd.io/bbolt", "coreos/bbolt"],
      pattern: /^panic: (?:page \d+ already freed|invalid page type|assertion failed)/,
      samples: ["panic: page 3092 already freed\n\ngoroutine 1 [running]:\ngo.etcd.io/bbolt.(*freelist).free()"],
    },
  ],
  lookAlikes: ['"initial corruption checking passed; no corruption" local-member-id="8e9e05c52164694d"'],
  causedBy: [
    {
      kinds: ["resource-exhausted"],
      when: (damage, full) => full.cause === "disk" && onOneHost(damage, full),
      afterMs: 10 * MINUTE,
    },
  ],
  judge: (evidence) => ({
    severity: "critical",
    title: `etcd's data${optional(" on ", listed(evidence.instances.flatMap(({ host }) => host ?? [])))} is damaged: ${gist(evidence.message)}`,
    advice:
      "Copy its data directory before anything else. If the other members have quorum, replace this one; if not, restore a snapshot.",
  }),
};

export const objectTooLarge: Kind = {
  name: "object-too-large",
  help: { seen: "One object is too large for etcd to take.", severity: "A warning" },
  depth: "call",
  gapMs: MINUTE,
  signatures: [
    {
      literal: [
        "etcdserver: request is too large",
        "trying to send message larger than max",
        "Request entity too large: limit is",
      ],
    },
  ],
  judge(evidence, plane): Verdict | undefined {
    const audited = evidence.parts.find(({ symptom }) => isAudited(symptom.witness));
    const request = /^\w+ (\/[^\s?]+)/.exec(audited ? plane.messageOf(audited) : "")?.[1];
    return {
      severity: "warning",
      title: `An object was too large to store, ${times(evidence.count)}${optional(": ", request)}`,
      details: ["etcd takes 1.5 MiB at most by default. Other objects are not affected."],
      advice: `${request ? "Split" : "Find it by its failed write, with `code:500,413` in the audit log; then split"} or shrink that object.`,
    };
  },
};
