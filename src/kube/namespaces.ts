// A namespace is known by the place in which it stands, never by its name.
import { endOfMatch } from "../matching.ts";

const LABEL = "[a-z0-9](?:[a-z0-9-]{0,61}[a-z0-9])?";
const IS_LABEL = new RegExp(`^${LABEL}$`);
const QUOTE = String.raw`\\?"`;
const OBJECT_NAME = String.raw`(?!v\d+(?:[."\\]|alpha|beta))[a-z0-9][a-z0-9.:-]*`;

const KINDS = "[Pp]od|[Ss]ervice|[Ss]ecret|[Cc]onfig[Mm]ap|[Dd]eployment|[Ee]ndpoints|[Ll]ease|[Jj]ob|PVC|[a-z]Set";
/** The ends of keys whose values have a slash for other reasons: media types, paths, images, API versions. */
const NOT_A_REFERENCE =
  "[Tt]ype|[Aa]gent|[Vv]ersion|[Pp]ath|[Ff]ile|[Dd]ir|[Ii]mage|[Pp]lugin|[Rr]esource|[Cc]ontroller|[Hh]ook|" +
  "logger|accept|platform|check|gv|err|error";

const CLUSTER_WIDE = new Set(
  `minions nodes masterleases ranges clusterroles clusterrolebindings persistentvolumes storageclasses csinodes
  csidrivers volumeattachments priorityclasses runtimeclasses ingressclasses certificatesigningrequests flowschemas
  prioritylevelconfigurations mutatingwebhookconfigurations validatingwebhookconfigurations apiservices ipaddresses
  customresourcedefinitions servicecidrs peerserverleases podsecuritypolicy health`.split(/\s+/),
);

export const asNamespace = (name: string | undefined): string | undefined =>
  name !== undefined && IS_LABEL.test(name) ? name : undefined;

/** `/pods/shop/cart-0`, `/services/specs/shop/cart`, `/example.com/widgets/shop/blue`; for a list, `/pods/shop`. */
export function namespaceInKey(key: string, isList: boolean): string | undefined {
  const parts = key.split("/").filter(Boolean);
  if (parts[0] === "registry") parts.shift();
  if (parts[0]?.includes(".") || parts[0] === "services") parts.shift();
  const [resource, namespace, name] = parts;
  if (CLUSTER_WIDE.has(resource)) return undefined;
  return name || isList || resource === "namespaces" ? asNamespace(namespace) : undefined;
}

// Each of these is tried only at a slash, or at the word before it, which `indexOf` finds far faster.
const IN_URL = new RegExp(String.raw`/(?:api/v1|apis/[^/ ]+/[^/ ]+)(?:/watch)?/namespaces/${LABEL}(?![\w.-])`, "y");
const REFERENCE = new RegExp(
  String.raw`(?<=(?<!${NOT_A_REFERENCE})=\[?")[^/]+/${OBJECT_NAME}"|` +
    `(?<=(?:${KINDS}|error resolving) (?:${QUOTE})?)[^/]+/${OBJECT_NAME}`,
  "y",
);
const STORAGE_KEY = /\/registry\/[\w./-]+/y;
const SERVICE_URL = new RegExp(String.raw`//(${LABEL})\.(${LABEL})\.svc\b`, "y");
const NAMED = new RegExp(`amespace(?:=|s? )${QUOTE}(${LABEL})${QUOTE}`);
const [A, R, SPACE, DOUBLE_QUOTE] = [...'ar "'].map((character) => character.charCodeAt(0));
const MAX_LABEL = 63;

const isLabelCode = (code: number): boolean => (code >= 97 && code <= 122) || (code >= 48 && code <= 57) || code === 45;

/** The `namespace/name` of the Service whose address starts at this `//`. */
export function serviceAt(text: string, slash: number): string | undefined {
  SERVICE_URL.lastIndex = slash;
  const match = SERVICE_URL.exec(text);
  return match ? `${match[2]}/${match[1]}` : undefined;
}

function labelStart(text: string, end: number): number {
  let start = end;
  while (start > 0 && isLabelCode(text.charCodeAt(start - 1))) start--;
  return start;
}

function namespaceAt(text: string, slash: number): string | undefined {
  if (slash + 1 >= text.length) return undefined;
  const next = text.charCodeAt(slash + 1);
  const urlEnd = next === A && text.startsWith("/api", slash) && endOfMatch(IN_URL, text, slash);
  if (urlEnd) return text.slice(labelStart(text, urlEnd), urlEnd);
  const keyEnd = next === R && text.startsWith("/registry", slash) && endOfMatch(STORAGE_KEY, text, slash);
  if (keyEnd) return namespaceInKey(text.slice(slash, keyEnd), false);
  const word = labelStart(text, slash);
  if (word === slash || word === 0 || slash - word > MAX_LABEL) return undefined;
  const before = text.charCodeAt(word - 1);
  return (before === DOUBLE_QUOTE || before === SPACE) && endOfMatch(REFERENCE, text, word)
    ? text.slice(word, slash)
    : undefined;
}

/** The namespace acted on, failing that the one of a Service that is called. */
export function namespaceInText(text: string): string | undefined {
  let called: string | undefined;
  for (let slash = text.indexOf("/"), last = -2; slash >= 0; slash = text.indexOf("/", slash + 1)) {
    if (slash === last + 1) called ??= serviceAt(text, last);
    const namespace = namespaceAt(text, slash);
    if (namespace) return namespace;
    last = slash;
  }
  const named = text.includes('"') ? NAMED.exec(text)?.[1] : undefined;
  return named ?? called?.slice(0, called.indexOf("/"));
}
