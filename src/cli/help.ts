// What the help and the man page say beyond the options.

/** A row is a thing to type, and what it means. */
export type HelpSection = { title: string; text?: string; rows: readonly (readonly [string, string?])[] };

const INPUTS: HelpSection = {
  title: "Inputs",
  text: "Several are merged by time.",
  rows: [
    ["FILE, DIRECTORY or ARCHIVE", "plain or compressed"],
    ["-", "standard input, which is also the default"],
    ["[USER@]HOST:PATH", "through ssh"],
    ["k8s://NAMESPACE/POD[/CONTAINER]", "through kubectl"],
    ["k8s://", "the current cluster's control plane"],
    ["eks://CLUSTER[/PROGRAM]", "from CloudWatch Logs"],
    ["opensearch://HOST[:PORT]/INDEX", "from OpenSearch"],
  ],
};

const QUERIES: HelpSection = {
  title: "Queries",
  text: "Terms are joined by AND, unless OR, NOT or brackets say otherwise.",
  rows: [
    ['webhook  "connection refused"  ~webhok  re:"lease.*lock"  -term'],
    ["severity:warning,error  ns:kube-*  component:etcd  verb:LIST  code:5xx"],
    ["took>1s  since:04:19  until:04:20  during:04:19:39  is:trace  service=shop/cart"],
    ["program:etcd  user:bob  name:cart  code>=400  is:write  objectRef.name=cart"],
  ],
};

const EXAMPLES: HelpSection = {
  title: "Examples",
  rows: [
    ["kaplore apiserver.log", "explore; ? lists the keys"],
    ["kaplore report apiserver.log", "what went wrong"],
    ["kaplore report --since 30m eks://prod", "the same, on EKS"],
    ["kaplore diff good.log bad.log", "what is different about the bad run"],
    ["kaplore top --by user,verb audit.log", "who is calling, and at what cost"],
    ["kaplore history deploy/shop/cart audit.log", "who changed this"],
    ["kaplore -q 'took>1s' --sort took --limit 5 apiserver.log"],
    ["kaplore -q severity:error --count-by component apiserver.log"],
    ["kaplore -f --sudo 'admin@cp1:/var/log/pods/kube-system_kube-apiserver-*/*/*.log'"],
    ["kubectl kaplore -f", "follow the current cluster"],
  ],
};

const EXIT_STATUS: HelpSection = {
  title: "Exit status",
  rows: [
    ["0", "success"],
    ["1", "a query matched nothing, or --fail-on was met"],
    ["2", "an error"],
  ],
};

export const HELP_SECTIONS: readonly HelpSection[] = [INPUTS, QUERIES, EXIT_STATUS, EXAMPLES];

function sectionText({ title, text, rows }: HelpSection): string {
  const width = Math.max(...rows.map(([typed, meaning]) => (meaning ? typed.length : 0)));
  const lines = rows.map(([typed, meaning]) => `  ${meaning ? `${typed.padEnd(width)}  ${meaning}` : typed}`);
  return ["", text ? `${title}. ${text}` : `${title}:`, ...lines].join("\n");
}

/** What follows the options in the help. A command has only its own examples. */
export function helpAfter(command?: string): string {
  const rows = EXAMPLES.rows.filter(([typed]) => !command || typed.startsWith(`kaplore ${command} `));
  return HELP_SECTIONS.map((section) => sectionText(section === EXAMPLES ? { ...section, rows } : section)).join("\n");
}
