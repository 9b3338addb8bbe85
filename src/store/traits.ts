// What `is:` asks about. An event's traits are kept as one byte, with a bit for each.
import type { ParsedEvent } from "../parse/parsed-event.ts";

export const TRAITS = { trace: 1, request: 2, stream: 4, audit: 8, write: 16, deprecated: 32 } as const;
export type Trait = keyof typeof TRAITS;
export const TRAIT_NAMES = Object.keys(TRAITS) as readonly Trait[];

const WRITING_VERBS = new Set(["POST", "PUT", "PATCH", "APPLY", "DELETE"]);

export function readTraits(event: ParsedEvent): number {
  const { trace, request } = event;
  if (!request) return trace ? TRAITS.trace : 0;
  const { audit } = event;
  const record = trace ? TRAITS.trace : audit ? TRAITS.audit : 0;
  // An exec is a POST too, but changes no object.
  const action = event.isStream ? TRAITS.stream : WRITING_VERBS.has(request.verb) ? TRAITS.write : 0;
  const isDeprecated = audit?.annotations["k8s.io/deprecated"] === "true";
  return TRAITS.request | record | action | (isDeprecated ? TRAITS.deprecated : 0);
}
