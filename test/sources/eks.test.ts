import { once } from "node:events";
import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { DAY, HOUR, MINUTE, SECOND } from "../../src/util/time.ts";
import { hasAws, type Moto, startKaplore, startMoto } from "../support/aws.ts";
import { jsonLines, reportOn, sample, saved } from "../support/command.ts";
import { launch } from "../support/terminal.ts";
import { until } from "./watch.ts";

const [HOST, OTHER_HOST] = ["9f2c0a1b", "a47e55d3"].map((part) => part.repeat(4));
const SERVER = `kube-apiserver-${HOST}`;
const AUDIT = `kube-apiserver-audit-${HOST}`;
const SCHEDULER = `kube-scheduler-${HOST}`;

/** moto refuses old events, so all are dated from the present. */
const NOW = Math.floor(Date.now() / SECOND) * SECOND;
const iso = (time: number) => new Date(time).toISOString();

function event(time: number, message: string) {
  const [, month, day, clock] = /-(\d\d)-(\d\d)T(.*)Z/.exec(iso(time));
  return [time, `I${month}${day} ${clock}000       1 app.go:1] ${message}`];
}
const numbered = (count: number, stepMs: number, end = NOW) =>
  Array.from({ length: count }, (_, n) => event(end - (count - 1 - n) * stepMs, `event ${n}`));
const auditEvent = (time: number, auditID: string) => [
  time,
  JSON.stringify({
    kind: "Event",
    apiVersion: "audit.k8s.io/v1",
    auditID,
    stage: "ResponseComplete",
    verb: "get",
    requestURI: "/api",
    stageTimestamp: iso(time),
  }),
];
const textOf = (events) => events.map(([, message]) => `${message}\n`).join("");
const messagesIn = (text: string) => text.match(/(?<=app\.go:1\] ).*/g) ?? [];

/** The sample incident as if it had happened yesterday, as files and as CloudWatch's events. */
function incident() {
  const date = iso(NOW - DAY).slice(0, 10);
  const [year, month, day] = date.split("-");
  const monthName = new Date(date).toUTCString().split(" ")[2];
  const server = readFileSync(sample("incident.log"), "utf8")
    .replace(/^([IWEF])0102 /gm, `$1${month}${day} `)
    .replaceAll("02-Jan-2027", `${day}-${monthName}-${year}`)
    .replaceAll("2027-01-02", date);
  const audit = gunzipSync(readFileSync(sample("incident-audit.log.gz")))
    .toString()
    .replaceAll("2027-01-02", date);
  // Whole seconds, so that very many events share a time.
  function eventsOf(records: string[], clock: RegExp) {
    let time = 0;
    return records.map((record) => {
      time = Math.max(time, Date.parse(`${date}T${clock.exec(record)?.[1]}Z`) || 0);
      return [time, record];
    });
  }
  const serverClock = /^[IWEF]\d{4} (\d\d:\d\d:\d\d)/;
  return {
    server: saved(server),
    audit: saved(audit, "audit.log"),
    lines: eventsOf(server.trimEnd().split("\n"), serverClock),
    records: eventsOf(server.trimEnd().split(/\n(?=[IWEF]\d{4} )/), serverClock),
    auditRecords: eventsOf(audit.trimEnd().split("\n"), /"stageTimestamp":"[^T]*T([\d:]*)/),
  };
}

describe.skipIf(!hasAws)("eks://", () => {
  let moto: Moto;
  beforeAll(async () => {
    moto = await startMoto();
  });
  afterAll(() => moto?.stop());

  const run = (args, env = moto.env) => startKaplore(args, env).ended;
  async function json(args, env = moto.env) {
    const { status, stdout, stderr } = await run([...args, "-o", "json"], env);
    expect(status, stderr).toBe(0);
    return args[0] === "report"
      ? JSON.parse(stdout)
      : stdout
          .trimEnd()
          .split("\n")
          .map((line) => JSON.parse(line));
  }
  async function clusterWith(streams) {
    const cluster = await moto.addCluster();
    for (const [stream, events] of Object.entries(streams)) await cluster.put(stream, events);
    return cluster;
  }
  const refusal = (type: string, message = "", status = 400) => ({ status, body: { __type: type, message } });

  describe("gives the same answer as the files", () => {
    const files = incident();
    // Only CloudWatch gives the zone.
    const content = ({ input, origin, host, line, ...rest }) => JSON.stringify(rest).replaceAll("+00:00", "");
    const outline = ({ findings }) =>
      findings.map(({ kind, subject, count, causedBy }) => [kind, subject, count, causedBy]);

    test.each(["lines", "records"])("whether an event holds one of its %s", async (form) => {
      const { address } = await clusterWith({ [SERVER]: files[form], [AUDIT]: files.auditRecords });
      const events = await json([`${address}/kube-apiserver`]);
      expect(events.filter(({ trace }) => trace).length).toBeGreaterThan(50);
      expect(events.map(content)).toEqual(jsonLines([files.server]).map(content));
    });

    test("in a report, with the server and its audit stream as one instance, and in top", async () => {
      const { address } = await clusterWith({ [SERVER]: files.lines, [AUDIT]: files.auditRecords });
      const report = await json(["report", address]);
      expect(report.instances).toMatchObject([{ program: "kube-apiserver", host: HOST }]);
      expect(outline(report)).toEqual(outline(reportOn(files.server, files.audit)));
      expect(await json(["top", `${address}/audit`])).toEqual(await json(["top", files.audit]));
    });

    test("and as the aws CLI's own exports", async () => {
      const { address, logGroupName } = await clusterWith({ [SERVER]: files.lines });
      const exported = await moto.aws("logs", "filter-log-events", "--log-group-name", logGroupName);
      expect((await run([address])).stdout).toBe((await run([saved(exported)])).stdout);
    });
  });

  test("tells the programs and the hosts apart, and fetches only those that are asked for", async () => {
    const { address } = await clusterWith({
      [SERVER]: [event(NOW - 3, "one")],
      [`kube-apiserver-${OTHER_HOST}`]: [event(NOW - 2, "two")],
      [AUDIT]: [auditEvent(NOW - 1, "three")],
      [SCHEDULER]: [event(NOW, "four")],
    });
    expect((await json([address])).map(({ program, host }) => [program, host])).toEqual([
      ["kube-apiserver", HOST],
      ["kube-apiserver", OTHER_HOST],
      ["kube-apiserver", HOST],
      ["kube-scheduler", HOST],
    ]);
    expect(await json([`${address}/kube-apiserver`])).toMatchObject([{ message: "one" }, { message: "two" }]);
    expect(await json([`${address}/audit`])).toMatchObject([{ format: "audit" }]);

    const { calls, env } = await moto.addFront();
    expect(await json(["-q", "program:kube-scheduler", address], env)).toMatchObject([{ message: "four" }]);
    expect(calls.at(-1).logStreamNames).toEqual([SCHEDULER]);
    expect(new Set(calls.map(({ action }) => action))).toEqual(new Set(["DescribeLogStreams", "FilterLogEvents"]));
  });

  test("reads a program that has more streams than one call may name", async () => {
    const events = numbered(130, SECOND);
    const { address } = await clusterWith(
      Object.fromEntries(events.map((each, n) => [`kube-scheduler-${String(n).padStart(32, "0")}`, [each]])),
    );
    const { env } = await moto.addFront((_, parameters, forward) =>
      parameters.logStreamNames?.length > 100 ? refusal("InvalidParameterException") : forward(parameters),
    );
    expect(messagesIn((await run([`${address}/scheduler`], env)).stdout)).toEqual(messagesIn(textOf(events)));
  });

  describe("the range", () => {
    const events = numbered(180, MINUTE, NOW - 2 * HOUR);

    test("is the hour before the newest line, and says so", async () => {
      const { address } = await clusterWith({ [SERVER]: events });
      const { stdout, stderr } = await run([address]);
      expect(stdout).toBe(textOf(events.slice(-61)));
      expect(stderr).toContain("reading the hour before its newest line");
    });

    test("is set by --since, --until and --tail", async () => {
      const { address } = await clusterWith({ [SERVER]: events });
      const { calls, env } = await moto.addFront();
      const between = ["--since", iso(events[20][0]), "--until", iso(events[30][0] + 1)];
      expect((await run([...between, address], env)).stdout).toBe(textOf(events.slice(20, 31)));
      expect(Math.max(...calls.map(({ endTime = 0 }) => endTime))).toBeLessThan(events[40][0]);
      expect((await run(["--since", "10m", address])).stdout).toBe(textOf(events.slice(-11)));
      expect((await run(["--since", "300h", address])).stdout).toBe(textOf(events));
      expect((await run(["--tail", "7", address])).stdout).toBe(textOf(events.slice(-7)));
    });

    test("ends at the newest line, though the listing of streams lags", async () => {
      const { address } = await clusterWith({ [SERVER]: events });
      const { env } = await moto.addFront(async (_, parameters, forward) => {
        const reply = await forward({ ...parameters, limit: undefined });
        for (const stream of reply.body.logStreams ?? []) stream.lastEventTimestamp -= 50 * MINUTE;
        if (parameters.startFromHead === false) reply.body.events = reply.body.events.slice(-1);
        return reply;
      });
      expect((await run([address], env)).stdout).toBe(textOf(events.slice(-61)));
    });
  });

  describe("paging", () => {
    const events = numbered(900, 2 * SECOND);

    test("goes through empty pages, throttling and broken connections, and loses nothing", async () => {
      const { address } = await clusterWith({ [SERVER]: events });
      const mishaps = {
        2: refusal("ThrottlingException"),
        5: refusal("ServiceUnavailableException", "", 503),
        9: undefined,
      };
      const { calls, env } = await moto.addFront(async (_, { nextToken, ...parameters }, forward) => {
        if (calls.length in mishaps) return mishaps[calls.length];
        if (!nextToken?.startsWith("after-empty:"))
          return { status: 200, body: { nextToken: `after-empty:${nextToken ?? ""}` } };
        return forward({ limit: 50, ...parameters, nextToken: nextToken.slice("after-empty:".length) || undefined });
      });
      expect(await run([address], env)).toMatchObject({ status: 0, stdout: textOf(events) });
      expect(calls.length).toBeGreaterThan(36);
    });

    test("that fails part of the way is an error, not a short answer", async () => {
      const { address } = await clusterWith({ [SERVER]: events });
      const { env } = await moto.addFront((_, parameters, forward) =>
        parameters.nextToken ? refusal("ExpiredTokenException") : forward({ limit: 50, ...parameters }),
      );
      expect(await run(["--count", address], env)).toMatchObject({
        status: 2,
        stderr: expect.stringContaining("sign in to AWS again"),
      });
    });

    test("stops at --limit", async () => {
      const { address } = await clusterWith({ [SERVER]: events });
      const { env } = await moto.addFront((_, parameters, forward) =>
        parameters.startTime > events[600][0] && parameters.endTime ? new Promise(() => {}) : forward(parameters),
      );
      expect(await run(["--limit", "3", address], env)).toMatchObject({
        status: 0,
        stdout: textOf(events.slice(0, 3)),
      });
    });

    test("says first how large a very large fetch is, and stops on Ctrl-C", async () => {
      const burst = Array.from({ length: 600 }, (_, n) => event(NOW - n, "x".repeat(1000))).reverse();
      const { address, put } = await clusterWith({ [SERVER]: [event(NOW - 10 * DAY, "old")] });
      await put(SERVER, burst);
      const { env } = await moto.addFront((_, parameters, forward) =>
        parameters.startTime < NOW - DAY ? new Promise(() => {}) : forward(parameters),
      );
      const { child, output } = startKaplore(["--since", "300h", address], env);
      await until(() => expect(output.stderr).toMatch(/fetching about 1\.\d GB/));
      child.kill("SIGINT");
      expect(await once(child, "exit")).toEqual([130, null]);
    });
  });

  test("an audit record that CloudWatch cut short is a loss", async () => {
    const [time, record] = auditEvent(NOW - 1, "cut");
    const { address } = await clusterWith({
      [AUDIT]: [auditEvent(NOW - 2, "a"), [time, record.slice(0, -9)], auditEvent(NOW, "b")],
    });
    expect((await run(["--count", address])).stdout).toBe("3\n");
    const { status, stdout } = await run(["report", "--fail-on", "critical", address]);
    expect(stdout).toContain("too large for CloudWatch");
    expect(status).not.toBe(0);
  });

  describe("says how to turn logging on", () => {
    test("with a command that the aws CLI takes", async () => {
      const network = ["--role-arn", "arn:aws:iam::123456789012:role/eks", "--resources-vpc-config", "{}"];
      await moto.aws("eks", "create-cluster", "--name", "quiet", ...network);
      const { status, stderr } = await run(["eks://quiet"]);
      expect(status).toBe(2);
      expect(stderr).toContain("no log group /aws/eks/quiet/cluster in eu-west-1");
      await moto.aws(...stderr.split("with: aws ")[1].trim().replaceAll("'", "").split(" "));
      const { cluster } = JSON.parse(await moto.aws("eks", "describe-cluster", "--name", "quiet"));
      expect(cluster.logging.clusterLogging).toMatchObject([
        { enabled: true, types: expect.arrayContaining(["api", "audit"]) },
      ]);
    });

    test("for one program, for the server, and where the lines stopped long ago", async () => {
      const { address, put } = await clusterWith({ [AUDIT]: [auditEvent(NOW - 3 * DAY, "a")] });
      expect(await run([`${address}/kube-scheduler`])).toMatchObject({
        status: 2,
        stderr: expect.stringContaining('"types":["scheduler"]'),
      });
      expect((await run([address])).stderr).toMatch(/its newest line is from .*update-cluster-config/);
      await put(AUDIT, [auditEvent(NOW, "b")]);
      expect((await run([address])).stderr).toMatch(/API server's own log.*"types":\["api"\]/);
    });
  });

  test.each([
    ["eks://", "is not of the form"],
    ["eks://prod/etcd", "EKS has no log of etcd"],
    ["eks://prod?regoin=x", "is not of the form"],
    ["eks://prod?region=eu_west", "is not an AWS region"],
  ])("%s is refused", async (address, message) => {
    expect(await run([address])).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
  });

  describe("following", () => {
    function follow(args, env = moto.env) {
      const { output } = startKaplore(["-f", ...args], env);
      return {
        output,
        shows: (...messages) => until(() => expect(messagesIn(output.stdout).sort()).toEqual(messages.sort())),
      };
    }

    test("shows each event once: late ones, equal ones, and those of new streams and of streams that were held up", async () => {
      const { address, put } = await clusterWith({
        [SCHEDULER]: [event(NOW - 50 * MINUTE, "before the delay")],
        [SERVER]: [event(NOW, "same")],
      });
      const { shows } = follow([address]);
      await shows("before the delay", "same");
      await put(SERVER, [event(NOW - 4 * MINUTE, "late"), event(NOW, "same")]);
      await put(SCHEDULER, [event(NOW - 40 * MINUTE, "held up")]);
      await put(`kube-apiserver-${OTHER_HOST}`, [event(NOW - 20 * MINUTE, "new host")]);
      const sofar = ["before the delay", "same", "same", "late", "held up", "new host"];
      await shows(...sofar);
      await put(SERVER, [event(NOW + SECOND, "last")]);
      await shows(...sofar, "last");
    });

    test("wakes an idle stream that the listing does not yet show, and outlasts an outage", async () => {
      const old = event(NOW - 50 * MINUTE, "old");
      const { address, put } = await clusterWith({ [SCHEDULER]: [old], [SERVER]: [event(NOW, "first")] });
      let isDown = false;
      const { env } = await moto.addFront(async (_, parameters, forward) => {
        const reply = isDown ? undefined : await forward(parameters);
        const idle = reply?.body.logStreams?.find(({ logStreamName }) => logStreamName === SCHEDULER);
        if (idle) idle.lastEventTimestamp = old[0];
        return reply;
      });
      const { output, shows } = follow([address], env);
      await shows("old", "first");
      isDown = true;
      await until(() => expect(output.stderr).toContain("reconnecting"));
      await put(SCHEDULER, [event(NOW - 30 * MINUTE, "held up"), event(NOW, "caught up")]);
      isDown = false;
      await shows("old", "first", "held up", "caught up");
      expect(output.stderr).toContain("connected again");
    });

    test("does not bring back what --tail left out, nor another program", async () => {
      const { address, put } = await clusterWith({ [SERVER]: numbered(500, 100) });
      const { shows } = follow(["--tail", "2", `${address}/api`]);
      await shows("event 498", "event 499");
      await put(SCHEDULER, [event(NOW + 1, "other")]);
      await put(SERVER, [event(NOW + 2, "new")]);
      await shows("event 498", "event 499", "new");
    });

    test("waits for a log's first lines, on the screen", async () => {
      const { address, put } = await clusterWith({});
      const inherited = Object.fromEntries(Object.keys(process.env).map((name) => [name, undefined]));
      const user = launch(["-f", address], { env: { ...inherited, ...moto.env, TERM: "xterm-256color" } });
      onTestFinished(() => user.close());
      await user.sees("● live");
      await put(SERVER, [event(Date.now(), "the first line")]);
      await user.sees("the first line");
      user.presses("q");
      expect((await user.exited).exitCode).toBe(0);
    });
  });
});
