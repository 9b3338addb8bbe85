import { afterEach, expect, onTestFinished, test } from "vitest";
import { shellWord } from "../../src/util/shell.ts";
import { sshd, startSshd } from "../support/sshd.ts";
import { KAPLORE } from "../support/terminal.ts";
import { closeAll, INCIDENT, open } from "./support.ts";

afterEach(closeAll);

test.skipIf(!sshd)("the screen works through ssh -t, with a round trip of 150 ms", async () => {
  const server = await startSshd({ delayMs: 150 });
  onTestFinished(() => server.stop());
  const command = [process.execPath, KAPLORE, INCIDENT].map(shellWord).join(" ");
  const user = await open(`exec ssh -t node ${shellWord(command)}`, { columns: 80, rows: 24, env: server.env });
  user.presses("4", "enter");
  await user.sees("/ symptom:etcd-down");
  user.presses("y");
  await user.until(() => user.clipboard().includes("connection refused"));
  user.presses("escape");
  await user.sees("findings in this log");
  user.resize(160, 45);
  await user.sees("■ critical");
  user.presses("q");
  expect((await user.exited).exitCode).toBe(0);
});
