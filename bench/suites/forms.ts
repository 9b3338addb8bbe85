import { shellWord } from "../../src/util/shell.ts";
import { attempt, type Bench, type Comparison, type Suite } from "../bench.ts";
import * as checks from "../checks.ts";
import { type Case, compare, compareAll, type Feed } from "../compare.ts";
import type { InputSpec } from "../inputs.ts";
import * as lnav from "../lnav.ts";
import { formatSize } from "../sizes.ts";

const INDEX = { args: ["--count-by", "namespace", "-o", "json"], check: checks.namespaces, peer: lnav.indexes };
const REPORT = { args: ["report", "-o", "json"], check: checks.everyRecordReported };

const lnavOnly = (note: string, job = lnav.indexes): Pick<Case, "peer"> => ({ peer: { ...job, note } });

/** Without a screen, lnav opens about two hundred more files at each rebuild. */
const indexesMany = lnav.indexesAfter(...Array<string>(4).fill(":rebuild"));

function cases({ small, medium }: Bench): Case[] {
  const of = (job: string, input: Partial<InputSpec>, more?: Partial<Case>): Case => ({
    ...INDEX,
    job,
    input: { bytes: medium, ...input },
    ...more,
  });
  return [
    of("plain klog", {}),
    of(`plain klog, only ${formatSize(small)}`, { bytes: small }),
    of("collapsed", { form: "collapsed" }, { peer: { cannot: "lnav reads it as one line" } }),
    of("CRI", { form: "cri" }, lnavOnly("lnav reads the wrapper only, as syslog")),
    of("Docker json-file", { form: "docker" }, lnavOnly("lnav does not unwrap it", lnav.indexesSomehow)),
    of("journald", { form: "journald" }, lnavOnly("lnav reads the wrapper only")),
    of("JSON logging", { form: "json" }, lnavOnly("lnav takes it for another program's JSON", lnav.indexesSomehow)),
    of("audit", { form: "audit", mix: "requests" }, lnavOnly("lnav knows no format for it, and only finds its lines")),
    of("gzip", { gzip: true }),
    of("a pipe", {}, { feed: (path) => ({ before: `cat ${shellWord(path)} |`, inputs: [] }) }),
    of("three servers, merged", { servers: 3 }),
    of("a thousand files", { parts: 1000 }, lnavOnly("lnav needs four `:rebuild`s to open them all", indexesMany)),
    of("a flood of one error", { mix: "flood" }),
    of("`report`: a flood of one error", { mix: "flood" }, REPORT),
    of("`report`: a thousand servers", { servers: 1000 }, { ...REPORT, peer: indexesMany }),
    of("`report`: new names on every line", { mix: "unique" }, REPORT),
    of("all traces", { mix: "traces" }),
    of("`-v=3`: nearly all requests", { mix: "requests" }),
    of("new names on every line", { mix: "unique" }),
  ];
}

/** Both programs read from an OpenSSH server that the benchmark starts on loopback. */
async function overSsh(bench: Bench): Promise<Comparison[]> {
  const { sshd, startSshd } = await import("../../test/support/sshd.ts");
  if (!sshd) throw new Error("sshd is missing. Install OpenSSH's server (Debian: openssh-server).");
  const server = await startSshd();
  const cat: Feed = (path) => ({
    before: `ssh -n node ${shellWord(`cat ${shellWord(path)}`)} 2>/dev/null |`,
    inputs: [],
  });
  try {
    const sshCase: Case = {
      ...INDEX,
      job: "ssh",
      input: { bytes: bench.medium },
      feed: (path) => ({ inputs: [`node:${path}`] }),
      peer: { ...lnav.indexes, feed: cat, note: "lnav reads `ssh node cat FILE`, so that it installs nothing there" },
    };
    return [await compare({ ...bench, env: { ...bench.env, ...server.env } }, sshCase)];
  } finally {
    server.stop();
  }
}

export const forms: Suite = async function* (bench) {
  yield* compareAll(bench, cases(bench));
  yield* attempt("ssh", () => overSsh(bench));
};
