import { MINUTE } from "../../util/time.ts";
import type { Kind, Verdict } from "../kind.ts";
import { gist } from "../wording.ts";

const ALLOCATION_FAULTS: Record<string, Omit<Verdict, "severity">> = {
  "out-of-range": {
    title: "Services have addresses or ports outside the configured range",
    advice:
      "The range was changed: restore --service-cluster-ip-range or --service-node-port-range on every server, or recreate those Services.",
  },
  duplicate: {
    title: "An address or port is assigned to several Services",
    advice: "Recreate all but one of those Services.",
  },
  full: {
    title: "An address range is used up",
    advice:
      "For nodes, compare --cluster-cidr with --node-cidr-mask-size; it is harmless if the network plug-in allocates for itself. For Services, widen their range.",
  },
};

export const ipAllocation: Kind = {
  name: "ip-allocation",
  help: {
    seen: "Addresses or ports cannot be given out. Causes: `out-of-range`, `duplicate`, `full`.",
    severity: "A warning",
  },
  depth: "call",
  // The server's repair loop runs every three minutes.
  gapMs: 4 * MINUTE,
  isNeverRoutine: true,
  splitBy: ({ symptom }) => symptom.cause,
  signatures: [
    {
      literal: [
        "is not within the service CIDR",
        "is not within any service CIDR",
        "is not within any configured Service CIDR",
        "is not within the port range",
      ],
      cause: "out-of-range",
    },
    { literal: "was assigned to multiple services", cause: "duplicate" },
    {
      literal: ["range is full", "no remaining CIDRs left to allocate", "CIDRNotAvailable"],
      cause: "full",
      isInfo: true,
    },
  ],
  lookAlikes: ["the ClusterIP [IPv4]: 10.96.0.9 for Service shop/cart is not allocated; repairing"],
  judge({ cause = "", message }): Verdict | undefined {
    const { title, advice } = ALLOCATION_FAULTS[cause];
    return { severity: "warning", title: `${title}: ${gist(message)}`, advice };
  },
};
