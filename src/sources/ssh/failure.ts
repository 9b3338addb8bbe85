// Why a connection ended. ssh mixes its own errors with the login banner and with those of a proxy and of sudo.

import { distinctLines } from "../child.ts";

/** Written to standard error once the login has succeeded. A banner comes before it, and sudo's errors after. */
export const LOGGED_IN = "kaplore-logged-in\n";

/** ssh's exit status when the fault is its own, and not the remote command's. */
const SSH_FAILED = 255;
/** Lines of ssh's that come beside the one with the cause. */
const NO_CAUSE = /^(Disconnected from|kex_exchange_id|stdio forwarding failed|Warning: Permanently)|UNKNOWN port/;
/** What ssh says when a ProxyCommand has ended, whose own reason is then on the lines before. */
const PROXY_ENDED = /kex_exchange_identification|UNKNOWN port/;
const LOGIN_REFUSAL = /not found|has expired/;

export type SshExit = { status: number | null; stdout: string; stderr: string };

/** ssh ends its own messages with CR LF. */
const sshLines = (stderr: string): string[] => distinctLines((stderr.match(/.*\r\n/g) ?? []).join(""));

function sshFailure(stderr: string): string | undefined {
  const lines = distinctLines(stderr);
  const isCause = (line: string): boolean => !NO_CAUSE.test(line);
  const proxyLines = PROXY_ENDED.test(stderr) ? lines.filter(isCause).slice(-3).join("; ") : "";
  return sshLines(stderr).findLast(isCause) ?? (proxyLines || lines.at(-1));
}

/** For a connection that ended before its shell was ready. */
export function whyNotStarted({ status, stdout, stderr }: SshExit): string {
  const [login, command] = stderr.split(LOGGED_IN);
  if (command !== undefined) return distinctLines(command).slice(-2).join("; ") || "the shell ended at once";
  const reason =
    status === SSH_FAILED
      ? sshFailure(login)
      : (distinctLines(stdout).at(-1) ?? distinctLines(login).findLast((line) => LOGIN_REFUSAL.test(line)));
  return reason ?? `the login ended with status ${status} before it ran sh`;
}

/** For a connection that had worked. */
export const whyClosed = (stderr: string): string =>
  sshLines(stderr.split(LOGGED_IN).at(-1) ?? "").at(-1) ?? "the connection was closed";

/** The first that matches applies. */
const SUDO_ADVICE: [RegExp, string][] = [
  [/must have a tty/, 'sudoers sets requiretty, and --sudo has no terminal: add "Defaults:USER !requiretty"'],
  [
    /\bsh: (cannot execute|Permission denied|Operation not permitted)/,
    "sudoers sets noexec, so sh can run nothing: tag its rule with EXEC:",
  ],
  [/sudo: (command )?not found/, "leave out --sudo, and log in as a user who may read the log"],
  [/\bsudo(ers)?\b|not allowed to execute/, "--sudo needs sudo to run sh without a password"],
];

export function adviceOn(reason: string, host: string, usesSudo: boolean): string {
  const sudoAdvice = usesSudo ? SUDO_ADVICE.find(([pattern]) => pattern.test(reason))?.[1] : undefined;
  return sudoAdvice ?? `check that "ssh ${host} sh" works, or write a local path as ./${host}:…`;
}
