// What `kubectl config view --minify` says of one context.

type CredentialPlugin = { args?: string[] | null; env?: { name: string; value: string }[] | null };

export type Kubeconfig = {
  "current-context"?: string;
  clusters?: { name?: string; cluster?: { server?: string } }[];
  users?: { user?: { exec?: CredentialPlugin } }[];
};

export const serverOf = (config: Kubeconfig): string | undefined => config.clusters?.[0]?.cluster?.server;

const EKS_ARN = /^arn:[\w-]+:eks:([\w-]+):\d+:cluster\/(.+)$/;
const EKS_SERVER = /\.([a-z\d-]+)\.eks\.amazonaws\.com(?:\.cn)?(?::\d+)?\/?$/;

/** The `eks://` address of a context that `aws eks update-kubeconfig` or eksctl wrote, with its region and profile. */
export function eksAddressOf(config: Kubeconfig): string | undefined {
  const { args, env } = config.users?.[0]?.user?.exec ?? {};
  const words = (args ?? []).flatMap((word) => word.split("="));
  const flag = (...names: string[]): string | undefined => words.find((_, at) => names.includes(words[at - 1]));
  const [, regionInName, clusterInName] = EKS_ARN.exec(config.clusters?.[0]?.name ?? "") ?? [];
  const region = regionInName ?? EKS_SERVER.exec(serverOf(config) ?? "")?.[1];
  const cluster = clusterInName ?? flag("--cluster-name", "--cluster-id", "-i");
  // Clusters outside EKS use its authenticator too.
  if (!cluster || !(region || words.includes("get-token"))) return undefined;
  const profile = flag("--profile") ?? env?.find(({ name }) => name === "AWS_PROFILE")?.value;
  const choice = Object.entries({ region: region ?? flag("--region"), profile }).filter(([, value]) => value);
  return `eks://${cluster}?${new URLSearchParams(choice as [string, string][])}`;
}
