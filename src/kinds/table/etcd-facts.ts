// Facts about etcd's members: who they are, and when they return or hand over the lead.
import { MINUTE } from "../../util/time.ts";
import type { FactKind } from "../kind.ts";

const ID = String.raw`[\da-f]{8,16}`;
export const withId = (pattern: string): RegExp => new RegExp(pattern.replaceAll("ID", ID));
/** A member id for samples. */
export const PEER = "8e9e05c52164694d";

/** Its subject is a member's id. With the mark `local`, that member is the one that logs it. */
const member: FactKind = {
  name: "member",
  gapMs: MINUTE,
  signatures: [
    {
      literal: ["starting local member", "starting member ", "published local member", "etcdserver: published {"],
      pattern: withId(
        String.raw`^(?:.*?(?:local-member-id="|starting member )(?<subject>ID))?(?:.*?\{Name:(?<name>\S+) ClientURLs:\[(?<address>[^\]]*))?`,
      ),
      details: { mark: "local" },
      isInfo: true,
      samples: [
        `etcdserver: restarting member ${PEER} in cluster cc1599f6749fb069`,
        "etcdserver: published {Name:cp2 ClientURLs:[https://10.0.0.2:2379]} to cluster cc15",
      ],
    },
    {
      literal: ["added member", "added remote peer"],
      pattern: withId(
        String.raw`(?:added member |(?:added|remote)-peer-id=")(?<subject>ID)\b.*?\["?(?<address>http[^\]"]+)`,
      ),
      isInfo: true,
      samples: [`etcdserver/membership: added member ${PEER} [https://10.0.0.2:2380] to cluster cc15`],
    },
    {
      literal: ["initial-cluster=", "initial cluster = "],
      pattern: /initial.cluster ?= ?"?(?<object>[\w.-]+=http[^\s"]+)/,
      isInfo: true,
      samples: ["etcdserver: initial cluster = cp1=https://10.0.0.1:2380,cp2=https://10.0.0.2:2380"],
    },
  ],
};

const memberBack: FactKind = {
  name: "member-back",
  gapMs: 0,
  signatures: [
    {
      literal: "became active",
      pattern: withId(`peer (?:became active" peer-id=")?(?<subject>ID)`),
      isInfo: true,
      samples: [`rafthttp: peer ${PEER} became active`, `"peer became active" peer-id="${PEER}"`],
    },
    {
      // A member that is taken out of the cluster is no longer missed.
      literal: ["removed remote peer", "rafthttp: removed peer"],
      pattern: withId(`(?:removed-remote-peer-id="|removed peer )(?<subject>ID)`),
      variant: "removed",
      isInfo: true,
      samples: [`"removed remote peer" local-member-id="91bc3c398fb3c146" removed-remote-peer-id="${PEER}"`],
    },
  ],
};

const handOver: FactKind = {
  name: "hand-over",
  signatures: [
    {
      literal: [
        "leadership transfer starting",
        "starts leadership transfer",
        "starts to transfer leadership",
        "received MsgTimeoutNow",
      ],
      isInfo: true,
    },
  ],
};

export const MEMBER_FACTS = [member, memberBack, handOver];
