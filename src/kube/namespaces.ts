// A namespace is known by the place in which it stands, never by its name.
import { matchAt } from "../util/matching.ts";

// Its length is checked afterwards, as a counted repeat is several times slower.
const LABEL = "[a-z0-9][a-z0-9-]*(?<!-)";
const MAX_LABEL = 63;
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

const ifShort = (name: string | undefined): string | undefined => (name && name.length <= MAX_LABEL ? name : undefined);

const asNamespace = (name: string | undefined): string | undefined =>
  name !== undefined && IS_LABEL.test(name) ? ifShort(name) : undefined;

/** `/pods/shop/cart-0`, `/services/specs/shop/cart`, `/example.com/widgets/shop/blue`; for a list, `/pods/shop`. */
export function namespaceInKey(key: string, isList: boolean): string | undefined {
  const parts = key.split("/").filter(Boolean);
  if (parts[0] === "registry") parts.shift();
  if (parts[0]?.includes(".") || parts[0] === "services") parts.shift();
  const [resource, namespace, name] = parts;
  if (CLUSTER_WIDE.has(resource)) return undefined;
  return name || isList || resource === "namespaces" ? asNamespace(namespace) : undefined;
}

const IN_API_PATH = String.raw`(?:api/v1|apis/[^/ ?]+/[^/ ?]+)(?:/watch)?/namespaces/(${LABEL})(?![\w.-])`;
const IN_URL = new RegExp(`^/${IN_API_PATH}`);

export const namespaceInUrl = (url: string): string | undefined => ifShort(IN_URL.exec(url)?.[1]);

const BEFORE_REFERENCE = String.raw`(?<!${NOT_A_REFERENCE})=\[?"`;
const BEFORE_MENTION = `(?:${KINDS}|error resolving) (?:${QUOTE})?`;
const WORD = "[a-z0-9-]+";
/** Each place has a slash in it, which is quick to find. One group is set: the second for a storage key. */
const AT_SLASH = new RegExp(
  String.raw`/(?:${IN_API_PATH}|(registry/[\w./-]{1,600})|(?<=[" ](${WORD})/)` +
    `(?:(?<=${BEFORE_REFERENCE}${WORD}/)${OBJECT_NAME}"|(?<=${BEFORE_MENTION}${WORD}/)${OBJECT_NAME}))`,
  "g",
);
const REQUEST_LINE = new RegExp(String.raw`"HTTP" verb="\w+" URI="(?:/${IN_API_PATH})?`, "y");
const SERVICE_URL = new RegExp(String.raw`//(${LABEL})\.(${LABEL})\.svc\b`, "g");
const NAMED = new RegExp(`amespace(?:=|s? )${QUOTE}(${LABEL})${QUOTE}`);

/** The `namespace/name` of the first Service whose address is in the text. */
export function serviceIn(text: string): string | undefined {
  const match = matchAt(SERVICE_URL, text, 0);
  return match ? `${match[2]}/${match[1]}` : undefined;
}

const H = "H".charCodeAt(0);

/** The namespace acted on, failing that the one of a Service that is called. */
export function namespaceInText(text: string): string | undefined {
  const request = text.length > 1 && text.charCodeAt(1) === H ? matchAt(REQUEST_LINE, text, 0) : null;
  // Only the error of a failed request can add to what its URL says.
  if (request && (request[1] || !text.includes("Info="))) return ifShort(request[1]);
  const slash = text.indexOf("/");
  let match = slash < 0 ? null : matchAt(AT_SLASH, text, slash);
  for (; match; match = matchAt(AT_SLASH, text, match.index + 1)) {
    const placed = match[2] ? namespaceInKey(match[2], false) : ifShort(match[1] ?? match[3]);
    if (placed) return placed;
  }
  const named = text.includes('"') ? NAMED.exec(text)?.[1] : undefined;
  return ifShort(named ?? (slash < 0 ? undefined : matchAt(SERVICE_URL, text, slash)?.[2]));
}
