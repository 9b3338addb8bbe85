// Facts about what users changed, from which culprits are found.

import type { ParsedEvent } from "../../parse/parsed-event.ts";
import { asObject, asText } from "../../util/json.ts";
import { SECOND } from "../../util/time.ts";
import type { FactKind } from "../kind.ts";
import { isWrite } from "../requests.ts";
import type { Observation } from "../symptom.ts";

const isStoredWrite = (event: ParsedEvent): boolean =>
  isWrite(event) &&
  (event.request?.code ?? 999) < 300 &&
  !event.target.subresource &&
  !event.target.resource?.endsWith("reviews") &&
  !event.request?.url.includes("dryRun=");

/** The objects whose change can break other people's requests. A Service does so only by going. */
const POWERFUL = /^(?:(?:cluster)?role(?:binding)?s|(?:mutating|validating)webhookconfigurations|apiservices)$/;

function webhooksIn({ audit }: ParsedEvent): string[] {
  const { webhooks } = { ...asObject(audit?.requestObject), ...asObject(audit?.responseObject) };
  return Array.isArray(webhooks) ? webhooks.flatMap((webhook) => asText(asObject(webhook).name) ?? []) : [];
}

const change: FactKind = {
  name: "change",
  gapMs: 0,
  fromRequest(event): Observation | undefined {
    if (!isStoredWrite(event)) return undefined;
    const { resource = "", name } = event.target;
    const verb = asText(event.audit?.verb);
    if (!name || !(POWERFUL.test(resource) || (resource === "services" && verb === "delete"))) return undefined;
    return {
      subject: [resource, event.namespace, name].filter(Boolean).join("/"),
      details: { verb, user: event.request?.user, auditId: event.request?.auditId, name: webhooksIn(event) },
    };
  },
};

export const CHANGE_FACTS = [change];

const growth = (name: string, verb: string): FactKind => ({
  name,
  gapMs: 5 * SECOND,
  fromRequest: (event) =>
    event.audit?.verb === verb && isStoredWrite(event)
      ? { subject: event.request?.user, details: { object: event.target.resource } }
      : undefined,
});

export const GROWTH_FACTS = [growth("created", "create"), growth("deleted", "delete")];
