// Users who lack a right.

import { groupBy } from "../../util/collections.ts";
import { MINUTE, SECOND } from "../../util/time.ts";
import { rightsRemover } from "../culprits.ts";
import type { Episode } from "../episode.ts";
import { rangeFinder, recast, touches } from "../episode.ts";
import type { Kind, Verdict } from "../kind.ts";
import { annotationOf, clientOf, isAudited, REQUEST_LINE } from "../requests.ts";
import type { Observation } from "../symptom.ts";
import { forSoLong, listed, optional, times, were } from "../wording.ts";

/** Every client is refused for some seconds, when it or the server starts. */
const LASTING_MS = 30 * SECOND;
/** A person who is refused this often is a program that runs as them. */
const MANY_REFUSALS = 100;

/** A kubelet may read only what its pods use, and goes on asking for a while after one is deleted. */
const POD_IS_GONE = /no relationship found between node/;

const RBAC_VERBS: Record<string, string> = { post: "create", put: "update", apply: "patch" };

/** The client logged it itself. */
const isComplaint = ({ symptom: { witness } }: Episode): boolean => !isAudited(witness) && witness !== REQUEST_LINE;

export const forbidden: Kind = {
  name: "forbidden",
  help: {
    seen: "A user is not allowed to do something: 403, or a client's own complaint. The subject is the user, or else the agent.",
    severity: "A warning once a program is refused for 30 s, or after a change took its rights",
  },
  depth: "call",
  gapMs: MINUTE,
  signatures: [
    {
      literal: "forbidden: User",
      pattern: /User "(?<subject>[^"]+)" cannot (?<verb>\w+) (?:resource |path )?"?(?<name>[\w./-]+)/,
      unless: POD_IS_GONE,
      read: (_, { verb, name }) => ({ details: { verb: undefined, name: undefined, object: `${verb} ${name}` } }),
      samples: [
        'failed to list *v1.Pod: pods is forbidden: User "system:kube-scheduler" cannot list resource "pods" in API group "" at the cluster scope',
      ],
    },
  ],
  fromRequest(event): Observation | undefined {
    if (event.request?.code !== 403) return undefined;
    // Admission refuses with 403 too, after the request has been allowed.
    if (annotationOf(event, "authorization.k8s.io/decision") === "allow") return undefined;
    if (POD_IS_GONE.test(annotationOf(event, "authorization.k8s.io/reason") ?? "")) return undefined;
    const { resource = event.request.url.split("?")[0], subresource } = event.target;
    const spoken = String(event.audit?.verb ?? event.verb).toLowerCase();
    const verb = RBAC_VERBS[spoken] ?? spoken;
    // The rights that count are those of the user who is impersonated.
    const subject = event.audit?.impersonatedUser ?? clientOf(event);
    return { subject, details: { object: `${verb} ${resource}${optional("/", subresource)}` } };
  },
  select(episodes, plane): Episode[] {
    const isAuditedToo = touches(
      episodes.filter(({ symptom }) => isAudited(symptom.witness)),
      SECOND,
    );
    const findStart = rangeFinder(plane.instances.flatMap(({ routine }) => routine));
    const isStarting = ({ start, end }: Episode): boolean =>
      end - start < LASTING_MS && findStart(end, start) !== undefined;
    const complaints = groupBy(episodes.filter(isComplaint), ({ instance }) => instance.program);
    return episodes.flatMap((episode) => {
      const { witness, subject } = episode.symptom;
      if (isStarting(episode) || (witness === REQUEST_LINE && isAuditedToo(episode))) return [];
      // A request line names only the agent, whose own log may name its user.
      const own = witness === REQUEST_LINE && complaints.get(subject ?? "")?.find(touches([episode]));
      return own ? recast(episode, { subject: own.symptom.subject }) : episode;
    });
  },
  judge(evidence, plane): Verdict | undefined {
    const { subject = "A client", count, longestMs } = evidence;
    const culprit = rightsRemover(evidence, plane);
    const isAnonymous = subject === "system:anonymous";
    const isProgram =
      evidence.parts.some(isComplaint) || (subject.startsWith("system:") && !isAnonymous) || count >= MANY_REFUSALS;
    const isOnlyAgent = evidence.parts.every(({ symptom }) => symptom.witness === REQUEST_LINE);
    const actions = evidence.values("object");
    return {
      severity: (isProgram && longestMs >= LASTING_MS) || (culprit && count > 2) ? "warning" : "notice",
      title: `${subject} was forbidden ${times(count)}${forSoLong(longestMs >= LASTING_MS ? evidence.lastedMs : 0)}: ${listed(actions)}`,
      details: [
        isAnonymous && `${were(count, "request")} sent with no credential at all.`,
        isOnlyAgent &&
          "Request lines name only the agent, and quotas and admission answer 403 too. The audit log has the user and the reason.",
        !culprit &&
          longestMs < LASTING_MS &&
          evidence.parts.some(isComplaint) &&
          "A client is refused for some seconds whenever it or the server starts.",
      ],
      advice: isAnonymous
        ? "Check that the client is given a certificate or a token. Health probes and scanners look like this too."
        : culprit
          ? `Ask ${culprit.user} whether that was meant, and if not, put it back.`
          : `Run \`kubectl auth can-i --list\` with \`--as\` ${isOnlyAgent ? "that agent's" : "that"} user, and grant whatever it is meant to have.`,
      culprit,
    };
  },
};
