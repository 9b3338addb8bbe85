// Gathers the logs of each instance.
import type { Lifecycle, RecordSort } from "../../kinds/episode.ts";
import type { SegmentSummary } from "../../kinds/summary.ts";
import { API_SERVER, type Instance } from "../../kube/programs.ts";
import { type Segment, timingOf } from "../../store/segment.ts";
import { entryOf, groupBy } from "../../util/collections.ts";

/**
 * One segment, and what its job made of it. `mask` is 1 for each event that the query matches. If none does, the summary
 * is of the whole segment, and only its facts count.
 */
export type Summarised = { segment: Segment; summary: SegmentSummary; mask: Uint8Array; hasMatch: boolean };

/** A log with no times has everything happen at once. */
export const timeAt = (segment: Segment, index: number): number => timingOf(segment).times[index] || 0;

export const originAt = ({ origins }: Segment, index: number): string => origins?.names[origins.ids[index]] ?? "";

const newLifecycle = ({ program, host }: Instance, time: number): Lifecycle => ({
  program,
  host,
  label: "",
  logs: [],
  range: { start: time, end: time },
  records: new Set(),
  runs: [],
  routine: [],
  isRoutine: () => false,
});

const isAuditOnly = ({ records }: { records: Set<RecordSort> }): boolean =>
  [...records].every((sort) => sort.includes("audit"));

function absorb(into: Lifecycle, { logs, range, records }: Pick<Lifecycle, "logs" | "range" | "records">): void {
  into.logs.push(...logs);
  into.range = { start: Math.min(into.range.start, range.start), end: Math.max(into.range.end, range.end) };
  for (const sort of records) into.records.add(sort);
}

export class InstanceList {
  readonly all: Lifecycle[];
  readonly #byLog = new Map<string, Lifecycle>();

  /** `parts` are in the order of their inputs. */
  constructor(parts: readonly Summarised[]) {
    const byIdentity = new Map<string, Lifecycle>();
    for (const { segment, summary } of parts) {
      for (const own of summary.origins) {
        if (!own) continue;
        const [{ input }, origin] = [segment, originAt(segment, own.first)];
        const range = { start: timeAt(segment, own.first), end: timeAt(segment, own.last) };
        const instance = input.instances.of(origin);
        // minikube names each run of a container apart.
        const place =
          instance.program && instance.host ? instance.host : `${input.index} ${origin.replace(/ \[\w+\]$/, "")}`;
        const lifecycle = entryOf(byIdentity, `${instance.program} ${place}`, () =>
          newLifecycle(instance, range.start),
        );
        const isNew = !this.#byLog.has(`${input.index} ${origin}`);
        this.#byLog.set(`${input.index} ${origin}`, lifecycle);
        absorb(lifecycle, { logs: isNew ? [{ input: input.name, origin }] : [], range, records: own.records });
      }
    }
    this.all = [...byIdentity.values()];
    this.#joinAuditLogs();
  }

  of(segment: Segment, index: number): Lifecycle {
    return this.#byLog.get(`${segment.input.index} ${originAt(segment, index)}`) as Lifecycle;
  }

  /** The instance that another log tells of, which may have no log of its own. */
  named(program: string, host: string | null, time: number): Lifecycle {
    const ofProgram = this.all.filter((each) => each.program === program);
    const unsure = ofProgram.length === 1 && !(host && ofProgram[0].host) ? ofProgram[0] : undefined;
    const known = ofProgram.find((each) => each.host === host) ?? unsure;
    return known ?? this.all[this.all.push(newLifecycle({ program, host }, time)) - 1];
  }

  /** Names each by its program and host, or failing that by its log. */
  label(): void {
    const plain = ({ program, host }: Instance): string => [program, host].filter(Boolean).join(" on ");
    for (const [name, alike] of groupBy(this.all, plain)) {
      for (const instance of alike) {
        const [log] = instance.logs;
        const isVague = alike.length > 1 || (!instance.program && this.all.length > 1);
        const where = isVague && log ? log.origin || log.input : "";
        instance.label = instance.program && where ? `${name} (${where})` : where || (instance.program ? name : "");
      }
    }
  }

  /** An audit log belongs to its server. Where no host is named, that is known only if there is just one. */
  #joinAuditLogs(): void {
    const servers = this.all.filter((each) => (each.program ?? API_SERVER) === API_SERVER);
    const [server, ...others] = servers.filter((each) => !isAuditOnly(each));
    if (!server || others.length) return;
    for (const audit of servers.filter((each) => isAuditOnly(each) && !each.host)) {
      server.program = API_SERVER;
      absorb(server, audit);
      this.all.splice(this.all.indexOf(audit), 1);
      for (const [log, instance] of this.#byLog) if (instance === audit) this.#byLog.set(log, server);
    }
  }
}
