// Follows each instance through its starts and ends.
import {
  detailOf,
  type Episode,
  inTimeOrder,
  type Lifecycle,
  type ProcessRun,
  rangeFinder,
} from "../../kinds/episode.ts";
import { ETCD, isCombined, longestStartMsOf, warmUpMsOf } from "../../kube/programs.ts";
import { MINUTE, SECOND, type TimeRange } from "../../util/time.ts";

/** A process logs its flags only moments before its version, so anything much earlier is from an earlier run. */
const LAUNCH_MS = 30 * SECOND;
const LONGEST_SHUTDOWN_MS = 2 * MINUTE;
/** A dying process logs its error, then a panic, and then systemd its status. */
const DYING_MS = 2 * SECOND;

const STAGES = new Set(["start", "serving", "stop", "exit"]);

export function stageOf({ symptom: { kind, isFatal } }: Episode): keyof ProcessRun | undefined {
  if (isFatal || kind === "failed-start" || kind === "leader-lost") return kind === "stop" ? "stop" : "failure";
  return STAGES.has(kind) ? (kind as keyof ProcessRun) : undefined;
}

const hasEnded = ({ stop, failure, exit }: ProcessRun): boolean => Boolean(stop ?? failure ?? exit);

/** One start may log a banner for each program inside the process. The same banner again is another start. */
function bannerOf(start: Episode, { program }: Lifecycle): string {
  const banner = detailOf(start, "banner") ?? "";
  return banner === "systemd" ? banner : isCombined(program) ? `${start.symptom.witness} ${banner}` : "own";
}

/** These start other programs inside themselves, and log their banners too. */
const SUPERVISOR = /^(?:k3s|rke2)$/;

function runsOf(instance: Lifecycle, events: readonly Episode[]): ProcessRun[] {
  const runs: ProcessRun[] = [];
  const hasSupervisor = events.some((event) => SUPERVISOR.test(detailOf(event, "banner") ?? ""));
  let banners = new Set<string>();
  for (const event of events) {
    const stage = stageOf(event) as keyof ProcessRun;
    const run = runs.at(-1);
    let isNew = !run;
    if (stage === "start") {
      const banner = bannerOf(event, instance);
      const isInner = hasSupervisor && !SUPERVISOR.test(detailOf(event, "banner") ?? "") && banner !== "systemd";
      const isLate =
        event.start - (run?.start?.start ?? instance.range.start) >
        (run?.start ? longestStartMsOf(instance.program) : LAUNCH_MS);
      // Some releases of systemd announce one restart in two lines.
      const isRepeat = banner === "systemd" && run?.start && !hasEnded(run) && event.start - run.start.start <= SECOND;
      if ((isInner || isRepeat) && run) continue;
      if (!run && isLate) runs.push({});
      isNew = !run?.start || hasEnded(run) || banners.has(banner) || isLate;
      banners = new Set(isNew ? [banner] : [...banners, banner]);
    } else if (run && (stage === "failure" || stage === "exit")) {
      const before = run[stage] ?? run.exit;
      isNew = before !== undefined && event.start - before.end > DYING_MS && event.symptom.kind !== "leader-lost";
    }
    if (isNew) runs.push({});
    const current = runs[runs.length - 1];
    if (!current[stage] || (stage === "failure" && event.symptom.kind === "failed-start" && !current.serving))
      current[stage] = event;
  }
  return runs;
}

function startUpOf({ start, serving, failure }: ProcessRun, { program, range }: Lifecycle): TimeRange | undefined {
  const began = start?.start ?? range.start;
  // A banner alone is no sign that the start succeeded, unless the log goes on.
  const wentOn = start && !failure && range.end - began > longestStartMsOf(program);
  const ready = serving?.start ?? (wentOn ? began : undefined);
  if (ready === undefined || ready - began > longestStartMsOf(program)) return undefined;
  return { start: began - SECOND, end: ready + warmUpMsOf(program) };
}

/** A process that logs on for long afterwards stopped only some part of itself. */
function shutdownOf(
  { stop, failure }: ProcessRun,
  next: ProcessRun | undefined,
  { range }: Lifecycle,
): TimeRange | undefined {
  if (!stop || (failure && failure.start <= stop.start)) return undefined;
  const end = Math.min(stop.start + LONGEST_SHUTDOWN_MS, next?.start?.start ?? Number.POSITIVE_INFINITY);
  return next || range.end <= end ? { start: stop.start, end } : undefined;
}

/** Fills in an instance's runs, version and routine times from the episodes that have a stage. */
export function followLifecycle(instance: Lifecycle, events: readonly Episode[]): void {
  // A journal stamps systemd's lines in whole seconds, so the order of lines is surer than that of times.
  const isOneLog = events.every(({ input }) => input === events[0].input) && instance.logs.length < 2;
  const inOrder = events.toSorted(isOneLog ? (a, b): number => a.ordinal - b.ordinal : inTimeOrder);
  const runs = runsOf(instance, inOrder);
  instance.routine = runs.flatMap((run, at) =>
    [startUpOf(run, instance) ?? [], shutdownOf(run, runs[at + 1], instance) ?? []].flat(),
  );
  const find = rangeFinder(instance.routine);
  instance.runs = runs;
  // k3s logs the version of the etcd inside it too.
  const banners = inOrder.filter(
    (event) => stageOf(event) === "start" && (instance.program === ETCD || detailOf(event, "banner") !== ETCD),
  );
  const versioned = banners.findLast((banner) => detailOf(banner, "version"));
  instance.version = versioned && detailOf(versioned, "version");
  instance.isRoutine = ({ start, end }): boolean => find(end, start) !== undefined;
}
