import { plural } from "../../../util/units.ts";
import { countOf, type Rule } from "../evidence.ts";
import { someOf } from "../wording.ts";

export const tlsHandshake: Rule = (evidence) =>
  evidence.troubles("tls-handshake").map((trouble) => {
    const reasons = evidence.seen(trouble, "detail");
    // A load balancer's health check opens a connection and closes it, for ever.
    const isOnlyProbes = reasons.every((reason) => /EOF|connection reset/.test(reason));
    return evidence.finding(trouble, {
      severity: isOnlyProbes ? "notice" : "warning",
      title: `${plural(countOf(trouble), "TLS handshake")} failed: ${someOf(reasons)}`,
      advice: isOnlyProbes
        ? "This is usually a TCP health check; point it at /readyz over HTTPS to silence it."
        : "Find the client by its address in the evidence, and check its scheme and the CA that it trusts.",
    });
  });
