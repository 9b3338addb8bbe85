// A namespace is known by the place in which it stands, never by its name.

const LABEL = "[a-z0-9](?:[a-z0-9-]{0,61}[a-z0-9])?";
const IS_LABEL = new RegExp(`^${LABEL}$`);
const QUOTE = String.raw`\\?"`;
const OBJECT_NAME = String.raw`(?!v\d+(?:[."\\]|alpha|beta))[a-z0-9][a-z0-9.:-]*`;

const KINDS = "[Pp]od|[Ss]ervice|[Ss]ecret|[Cc]onfig[Mm]ap|[Dd]eployment|[Ee]ndpoints|[Ll]ease|[Jj]ob|PVC|[a-z]Set";
/** Keys whose values have a slash for other reasons: media types, paths, images, API versions. */
const NOT_A_REFERENCE =
  /(?:type|agent|version|path|file|dir|image|plugin|logger|accept|platform|resource|controller|check|hook|gv|err)$/i;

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

// Each of these is tried only at a slash, which `indexOf` finds far faster than a pattern can.
const AT_SLASH = new RegExp(
  [
    String.raw`/namespaces/(?<=/(?:api/v1|apis/[^/ ]+/[^/ ]+)(?:/watch)?/namespaces/)(${LABEL})(?![\w.-])`,
    String.raw`(?<= ([\w.-]+)=\[?"(${LABEL}))/${OBJECT_NAME}"`,
    `(?<=(?:${KINDS}|error resolving) (?:${QUOTE})?(${LABEL}))/${OBJECT_NAME}`,
    String.raw`/registry(/[\w./-]+)`,
  ].join("|"),
  "y",
);
const SERVICE_URL = new RegExp(String.raw`//(${LABEL})\.(${LABEL})\.svc\b`, "y");
const NAMED = new RegExp(`amespace(?:=|s? )${QUOTE}(${LABEL})${QUOTE}`);

/** The `namespace/name` of the Service whose address starts at this `//`. */
export function serviceAt(text: string, slash: number): string | undefined {
  SERVICE_URL.lastIndex = slash;
  const match = SERVICE_URL.exec(text);
  return match ? `${match[2]}/${match[1]}` : undefined;
}

function namespaceAt(text: string, slash: number): string | undefined {
  AT_SLASH.lastIndex = slash;
  const match = AT_SLASH.exec(text);
  if (!match) return undefined;
  if (match[2]) return NOT_A_REFERENCE.test(match[2]) ? undefined : match[3];
  return match[1] ?? match[4] ?? namespaceInKey(match[5], false);
}

/** The namespace acted on, failing that the one of a Service that is called. */
export function namespaceInText(text: string): string | undefined {
  let called: string | undefined;
  for (let slash = text.indexOf("/"); slash >= 0; slash = text.indexOf("/", slash + 1)) {
    if (text[slash + 1] === "/") {
      called ??= serviceAt(text, slash++);
      continue;
    }
    const namespace = namespaceAt(text, slash);
    if (namespace) return namespace;
  }
  const named = text.includes('"') ? NAMED.exec(text)?.[1] : undefined;
  return named ?? called?.slice(0, called.indexOf("/"));
}
