// A namespace is known by the place in which it stands, never by its name.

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

// Each of these is tried only at the start of a word that a slash follows, which `indexOf` finds far faster.
const IN_URL = new RegExp(
  String.raw`(?<=/(?:api/v1|apis/[^/ ]+/[^/ ]+)(?:/watch)?/)namespaces/${LABEL}(?![\w.-])`,
  "y",
);
const REFERENCE = new RegExp(
  String.raw`(?<=(?<!${NOT_A_REFERENCE})=\[?")[^/]+/${OBJECT_NAME}"|` +
    `(?<=(?:${KINDS}|error resolving) (?:${QUOTE})?)[^/]+/${OBJECT_NAME}`,
  "y",
);
const STORAGE_KEY = /registry\/[\w./-]+/y;
const SERVICE_URL = new RegExp(String.raw`//(${LABEL})\.(${LABEL})\.svc\b`, "y");
const NAMED = new RegExp(`amespace(?:=|s? )${QUOTE}(${LABEL})${QUOTE}`);
const [SLASH, SPACE, DOUBLE_QUOTE] = [...'/ "'].map((character) => character.charCodeAt(0));
const MAX_LABEL = 63;

const isLabelCode = (code: number): boolean => (code >= 97 && code <= 122) || (code >= 48 && code <= 57) || code === 45;

function endOfMatch(sticky: RegExp, text: string, at: number): number {
  sticky.lastIndex = at;
  return sticky.test(text) ? sticky.lastIndex : 0;
}

/** The `namespace/name` of the Service whose address starts at this `//`. */
export function serviceAt(text: string, slash: number): string | undefined {
  SERVICE_URL.lastIndex = slash;
  const match = SERVICE_URL.exec(text);
  return match ? `${match[2]}/${match[1]}` : undefined;
}

function namespaceAt(text: string, slash: number): string | undefined {
  let word = slash;
  let before = 0;
  while (word > 0) {
    before = text.charCodeAt(word - 1);
    if (!isLabelCode(before)) break;
    word--;
  }
  const length = slash - word;
  if (before === DOUBLE_QUOTE || before === SPACE) {
    return length > 0 && length <= MAX_LABEL && endOfMatch(REFERENCE, text, word) ? text.slice(word, slash) : undefined;
  }
  if (before !== SLASH) return undefined;
  const urlEnd = length === "namespaces".length && endOfMatch(IN_URL, text, word);
  if (urlEnd) return text.slice(slash + 1, urlEnd);
  const keyEnd = length === "registry".length && endOfMatch(STORAGE_KEY, text, word);
  return keyEnd ? namespaceInKey(text.slice(word, keyEnd), false) : undefined;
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
