// The options that kaplore gives to ssh, over those of the user's config.

import { execFile } from "node:child_process";
import { promisify } from "node:util";

const ALWAYS = [
  "ClearAllForwardings=yes",
  "RemoteCommand=none",
  // A master that is already there is still used. Were ours the master, the user's other sessions would end with it.
  "ControlMaster=no",
];
const CONNECT_TIMEOUT = "ConnectTimeout=10";

/**
 * For the connection that may prompt. No clock may run while the user signs in: ConnectTimeout would, at a proxy's
 * prompt, and ServerAliveInterval would while the server waits for a second factor.
 */
export async function firstOptions(host: string, signal: AbortSignal): Promise<string[]> {
  const config = await promisify(execFile)("ssh", ["-G", "--", host], { signal }).then(
    ({ stdout }) => stdout,
    // The connection will fail in the same way, and say why.
    () => "",
  );
  const isDirect = !/^proxy(command|jump) (?!none$)/m.test(config);
  return isDirect && /^connecttimeout none$/m.test(config) ? [...ALWAYS, CONNECT_TIMEOUT] : ALWAYS;
}

/** After a silence the user's master is not used, as it may be what has died. */
export const reconnectionOptions = (followsSilence: boolean): string[] => [
  ...ALWAYS,
  "BatchMode=yes",
  ...(followsSilence ? ["ControlPath=none"] : []),
];
