// Masks the credentials that logs quote, in text that is going into a ticket.

const MASK = "***";

/** A name that ends in one of these holds a secret: `--etcd-token`, `access_token`, `DB_PASSWORD`. */
const SECRET_NAME = `(?:pass(?:word|wd|phrase)|[_-]pass|pwd|secret|token|(?:api|access|account|private|secret|client|signing|encryption|license)[_-]?key(?:[_-]data)?|credentials?|signature|[?&](?:sig|key|code|auth)|cookie)`;
const QUOTE = String.raw`(?:\\*["']|%22|%27)`;
const SPACE = `(?:[ +]|%20)`;
/** Between two words of a command in an `exec` URL, as it stands or inside JSON. */
const NEXT_WORD = String.raw`(?:&|\\u0026)command=`;
const BARE_VALUE = String.raw`(?:(?!%20|%26|%22|%27)[^\s"'&\\,;)}\]])+`;

/** Each keeps its first group, if it has one, and masks the rest of its match. */
const SECRETS: readonly RegExp[] = [
  /(-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----)[^-]*/g,
  // A password in a URL, or in a database's address
  /((?::\/\/|%3A%2F%2F)[^\s/:@"]{0,200}?(?::|%3A))[^\s/"]{1,500}(?=@|%40)/gi,
  /(\b[\w-]{1,64}:)[^\s/":@]{1,200}(?=@(?:tcp|unix)\()/g,
  new RegExp(String.raw`(\b(?:Bearer|Basic|Negotiate)${SPACE})(?!token\b|auth)[\w.~+/=%-]{6,}`, "g"),
  new RegExp(
    String.raw`((?:authorization|x-api-key|x-auth-token|cookie)${QUOTE}?(?::|%3A)${SPACE}?\[?${QUOTE}?(?:\w{1,10}${SPACE})?)[\w.~+/=%-]{6,}`,
    "gi",
  ),
  // klog names a Secret as `secret="namespace/name"`, which is no secret.
  new RegExp(String.raw`(${SECRET_NAME}(?:=|%3D|${QUOTE}: ?)\\*(["']))(?![a-z0-9-]+/[a-z0-9.-]+\\*")[^"'\\]+`, "gi"),
  new RegExp(`(${SECRET_NAME}(?:=|%3D)(?:%22|%27)?)${BARE_VALUE}`, "gi"),
  new RegExp(`(pass(?:word|wd): )${BARE_VALUE}`, "gi"),
  new RegExp(String.raw`(--[\w-]{0,40}?${SECRET_NAME}(?:${SPACE}|${NEXT_WORD}))(?!-)${BARE_VALUE}`, "gi"),
  new RegExp(
    String.raw`(\b(?:mysql|mariadb|sshpass|redis-cli|mongo)\w{0,10}[^\n]{0,200}?(?:${SPACE}|=)-[pa](?:${SPACE}|${NEXT_WORD})?)${BARE_VALUE}`,
    "g",
  ),
  new RegExp(
    String.raw`((?:${SPACE}|=)(?:-u|--user)(?:${SPACE}|=|%3D|${NEXT_WORD})[\w.@-]{1,64}(?::|%3A))${BARE_VALUE}`,
    "g",
  ),
  // Those known by their look: a JWT, the tokens of kubeadm, k3s, OpenShift, GitHub, GitLab and Slack, and keys of AWS and Google.
  /\beyJ[\w-]{5,}\.[\w-]{5,}(?:\.[\w-]*)?/g,
  /(?<![\w.-])([a-z0-9]{6}\.)(?=[a-z]*\d)[a-z0-9]{16}(?![\w.-])/g,
  /\bK10[\da-f]{64}::\S+|sha256~[\w-]{20,}|\bgh[opsu]_\w{20,}|\bglpat-[\w-]{16,}|\bxox[abps]-[\w-]{10,}|\bA[KS]IA[A-Z\d]{16}\b|\bAIza[\w-]{35}/g,
  /(hooks\.slack\.com\/services\/)[\w/]+/g,
];

export const withoutSecrets = (text: string): string =>
  SECRETS.reduce(
    (masked, secret) => masked.replace(secret, (_, kept) => (typeof kept === "string" ? kept : "") + MASK),
    text,
  );
