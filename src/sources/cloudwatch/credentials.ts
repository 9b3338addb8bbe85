// The user's AWS keys: from the environment, or else from the aws CLI, which knows profiles, roles and SSO.

import { spawn } from "node:child_process";
import { text } from "node:stream/consumers";
import { UserError } from "../../util/errors.ts";
import { asText, isObject, tryJson } from "../../util/json.ts";
import { MINUTE } from "../../util/time.ts";
import { captureStderr, distinctLines, exitOf, PROMPT_MS, showOnStderr } from "../child.ts";
import { PassingFailure } from "../engine/backoff.ts";

export type AwsKeys = { accessKeyId: string; secretAccessKey: string; sessionToken?: string };
type Lease = { keys: AwsKeys; renewAt: number };

const RENEW_AHEAD_MS = 5 * MINUTE;

function keysInEnvironment(): AwsKeys | undefined {
  const { AWS_ACCESS_KEY_ID: accessKeyId, AWS_SECRET_ACCESS_KEY: secretAccessKey, AWS_SESSION_TOKEN } = process.env;
  if (!accessKeyId || !secretAccessKey) return undefined;
  return { accessKeyId, secretAccessKey, sessionToken: AWS_SESSION_TOKEN || undefined };
}

function leaseIn(output: string): Lease | undefined {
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
  return leaseIn(output) ?? (distinctLines(stderr.text()).join("; ") || "the aws CLI gave none");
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
    const lease = await exportKeys(this.profile, isFirst, this.signal);
    if (typeof lease === "string") {
      // A user whose session has run out may sign in again in another terminal.
      throw new (isFirst ? UserError : PassingFailure)(`cannot get AWS credentials: ${lease}`);
    }
    this.lease = lease;
    return lease.keys;
  }
}
