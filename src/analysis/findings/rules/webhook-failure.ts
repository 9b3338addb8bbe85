import { NEW_SERVICE_MS } from "../../../kinds/surroundings.ts";
import { plural } from "../../../util/units.ts";
import { countOf, lengthOf, type Rule } from "../evidence.ts";
import { failedCall } from "../wording.ts";

export const webhookFailure: Rule = (evidence) =>
  evidence.troubles("webhook-failure").map((trouble) => {
    const { cause, address, service, details, check } = failedCall(evidence, trouble);
    const policies = evidence.seen(trouble, "detail");
    const policy = policies.includes("closed") ? "closed" : policies.includes("open") ? "open" : undefined;
    const outcome = { closed: "rejected", open: "let through unchecked", unknown: "affected" }[policy ?? "unknown"];
    const count = countOf(trouble);
    const wasNew = evidence.seen(trouble, "isNewService").length > 0;
    const wasOnlyNew = wasNew && lengthOf(trouble) < 2 * NEW_SERVICE_MS;
    return evidence.finding(trouble, {
      severity: policy === "closed" ? "critical" : "warning",
      title: `Webhook ${trouble.subject} failed${policy ? ` ${policy}` : ""}: ${plural(count, "request")} ${policies.length > 1 ? "rejected or let through unchecked" : outcome}`,
      details: [
        ...details,
        ...(wasNew
          ? [`Its Service ${service} had only just been created, so it was probably called before its pod was ready.`]
          : []),
      ],
      advice: wasOnlyNew
        ? `Have the install wait for the webhook's pod to be ready${policy === "open" ? ", and apply again what went unchecked" : ""}.`
        : `Check the webhook${service ? ` behind ${service}` : ""}: ${check}.`,
      policy,
      cause,
      address,
    });
  });
