// Where CloudWatch Logs is, by the environment variables and the config files that the aws CLI goes by.

import { readFile } from "node:fs/promises";
import { parseKnownFiles } from "@smithy/shared-ini-file-loader";
import { messageOf, UserError } from "../../util/errors.ts";

/** What an address says, which wins over the environment as the CLI's `--profile` and `--region` do. */
export type AwsChoice = { profile?: string; region?: string };

/** `ca` replaces the certificates that Node trusts. */
export type AwsSetup = { region: string; endpoint: URL; ca?: Buffer };

/** The domains of each partition, for IPv4 and for both versions, by how its regions' names begin. */
const PARTITIONS = [
  { regions: "cn-", domain: "amazonaws.com.cn", dualStack: "api.amazonwebservices.com.cn" },
  { regions: "eusc-", domain: "amazonaws.eu", dualStack: "api.amazonwebservices.eu" },
  { regions: "", domain: "amazonaws.com", dualStack: "api.aws" },
];

function defaultEndpoint(region: string, isFips: boolean, isDualStack: boolean): string {
  const [{ domain, dualStack }] = PARTITIONS.filter(({ regions }) => region.startsWith(regions));
  return `https://logs${isFips ? "-fips" : ""}.${region}.${isDualStack ? dualStack : domain}`;
}

function endpointAt(address: string): URL {
  const url = URL.parse(address);
  if (url && /^https?:$/.test(url.protocol)) return url;
  throw new UserError(
    "the AWS endpoint URL, from AWS_ENDPOINT_URL or your profile, must begin with https:// or http://",
  );
}

const readBundle = (path: string): Promise<Buffer> =>
  readFile(path).catch((error) => Promise.reject(new UserError(`cannot read the AWS CA bundle: ${messageOf(error)}`)));

type ConfigSection = Record<string, string | undefined>;

/** The config and credentials files as they are now, and the name of the profile to use. */
export async function readProfiles(
  named: string | undefined,
  env = process.env,
): Promise<{ sections: Record<string, ConfigSection>; profileName: string }> {
  const paths = { configFilepath: env.AWS_CONFIG_FILE, filepath: env.AWS_SHARED_CREDENTIALS_FILE };
  const sections = await parseKnownFiles({ ...paths, ignoreCache: true });
  return { sections, profileName: named || env.AWS_PROFILE || env.AWS_DEFAULT_PROFILE || "default" };
}

export async function readAwsSetup(choice: AwsChoice, env = process.env): Promise<AwsSetup> {
  const { sections, profileName } = await readProfiles(choice.profile, env);
  const profile = sections[profileName] ?? {};
  const setting = (key: string): string | undefined => env[`AWS_${key.toUpperCase()}`] || profile[key];
  const isOn = (key: string): boolean => setting(key)?.toLowerCase() === "true";

  const region = choice.region || env.AWS_REGION || env.AWS_DEFAULT_REGION || profile.region;
  if (!region) {
    const why = profileName in sections ? "names no region" : "does not exist";
    throw new UserError(
      `the AWS profile ${profileName} ${why}: set AWS_REGION, or AWS_PROFILE to one that has a region`,
    );
  }
  if (!/^[a-z\d-]+$/.test(region)) throw new UserError(`${region} is not an AWS region, such as eu-west-1`);

  const configured =
    env.AWS_ENDPOINT_URL_CLOUDWATCH_LOGS ||
    env.AWS_ENDPOINT_URL ||
    sections[`services.${profile.services}`]?.["cloudwatch_logs.endpoint_url"] ||
    profile.endpoint_url;
  const address =
    (!isOn("ignore_configured_endpoint_urls") && configured) ||
    defaultEndpoint(region, isOn("use_fips_endpoint"), isOn("use_dualstack_endpoint"));
  const bundle = setting("ca_bundle");
  return { region, endpoint: endpointAt(address), ca: bundle ? await readBundle(bundle) : undefined };
}
