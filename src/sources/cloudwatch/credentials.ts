// The user's AWS keys: from the environment or a profile, or else from the aws CLI, which knows roles and SSO.

import { spawn } from "node:child_process";
import { text } from "node:stream/consumers";
import { UserError } from "../../util/errors.ts";
import { asText, isObject, tryJson } from "../../util/json.ts";
import { MINUTE } from "../../util/time.ts";
import { captureStderr, distinctLines, exitOf, PROMPT_MS, showOnStderr } from "../child.ts";
import { PassingFailure } from "../engine/backoff.ts";
import { readProfiles } from "./setup.ts";

export type AwsKeys = { accessKeyId: string; secretAccessKey: string; sessionToken?: string };
type Lease = { keys: AwsKeys; renewAt: number };

const RENEW_AHEAD_MS = 5 * MINUTE;

function keysInEnvironment(): AwsKeys | undefined {
  const { AWS_ACCESS_KEY_ID: accessKeyId, AWS_SECRET_ACCESS_KEY: secretAccessKey, AWS_SESSION_TOKEN } = process.env;
  if (!accessKeyId || !secretAccessKey) return undefined;
  return { accessKeyId, secretAccessKey, sessionToken: AWS_SESSION_TOKEN || undefined };
}

/** Settings that the CLI may put before a profile's own keys. */
const INDIRECT = /^(?:role_arn|sso_|login_session|credential_process|web_identity)/;

/** Tools that sign a user in rewrite these keys, so they are read again each minute. */
async function leaseInProfile(named: string | undefined): Promise<Lease | undefined> {
  const { sections, profileName } = await readProfiles(named);
  const profile = sections[profileName] ?? {};
  const { aws_access_key_id: accessKeyId, aws_secret_access_key: secretAccessKey } = profile;
  const isIndirect = process.env.AWS_WEB_IDENTITY_TOKEN_FILE || Object.keys(profile).some((key) => INDIRECT.test(key));
  if (!accessKeyId || !secretAccessKey || isIndirect) return undefined;
  return {
    keys: { accessKeyId, secretAccessKey, sessionToken: profile.aws_session_token },
    renewAt: Date.now() + MINUTE,
  };
}

function leaseInExport(output: string): Lease | undefined {
  const exported = tryJson(output);
  if (!isObject(exported)) return undefined;
  const [accessKeyId, secretAccessKey] = [asText(exported.AccessKeyId), asText(exported.SecretAccessKey)];
  if (!accessKeyId || !secretAccessKey) return undefined;
  const lifeMs = Date.parse(asText(exported.Expiration) ?? "") - Date.now();
  return {
    keys: { accessKeyId, secretAccessKey, sessionToken: asText(exported.SessionToken) },
    // The CLI may hand out cached keys that are near their end.
    renewAt: Number.isNaN(lifeMs) ? Infinity : Date.now() + Math.max(lifeMs - RENEW_AHEAD_MS, lifeMs / 2),
  };
}

/** Gives the reason if it fails. With the terminal, the CLI may ask for a one-time code. */
async function exportKeys(
  profile: string | undefined,
  hasTerminal: boolean,
  signal: AbortSignal,
): Promise<Lease | string> {
  const args = ["configure", "export-credentials", "--format=process", ...(profile ? [`--profile=${profile}`] : [])];
  const stdin = hasTerminal && process.stdin.isTTY ? "inherit" : "ignore";
  const child = spawn("aws", args, { stdio: [stdin, "pipe", "pipe"], detached: !hasTerminal, signal });
  const stderr = captureStderr(child.stderr, hasTerminal ? { show: showOnStderr, delayMs: PROMPT_MS } : undefined);
  const [output, status] = await Promise.all([text(child.stdout), exitOf(child)]);
  stderr.stopPrompts();
  if (typeof status === "string") return `${status}: install version 2 of the AWS CLI, or set AWS_ACCESS_KEY_ID`;
  if (/invalid choice/i.test(stderr.text())) return "this aws CLI is too old to export them: install 2.9 or later";
  return leaseInExport(output) ?? (distinctLines(stderr.text()).join("; ") || "the aws CLI gave none");
}

export class AwsCredentials {
  private lease: Lease | undefined;
  /** Requests that are under way together share one run of the CLI. */
  private renewal: Promise<AwsKeys> | undefined;

  /** As in the CLI, a profile that is named outright wins over keys in the environment. */
  constructor(
    private readonly profile: string | undefined,
    private readonly signal: AbortSignal,
  ) {
    const keys = profile ? undefined : keysInEnvironment();
    this.lease = keys && { keys, renewAt: Infinity };
  }

  /** The first call may use the terminal, so it must come before the screen opens. */
  async get(): Promise<AwsKeys> {
    if (this.lease && Date.now() < this.lease.renewAt) return this.lease.keys;
    this.renewal ??= this.renew().finally(() => {
      this.renewal = undefined;
    });
    return this.renewal;
  }

  private async renew(): Promise<AwsKeys> {
    const isFirst = !this.lease;
    const lease = (await leaseInProfile(this.profile)) ?? (await exportKeys(this.profile, isFirst, this.signal));
    if (typeof lease === "string") {
      // A user whose session has run out may sign in again in another terminal.
      throw new (isFirst ? UserError : PassingFailure)(`cannot get AWS credentials: ${lease}`);
    }
    this.lease = lease;
    return lease.keys;
  }
}
