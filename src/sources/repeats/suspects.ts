// Which logs may share events. Comparing every log with every other would take too long, so only these pairs are.

import { entryOf, groupBy } from "../../util/collections.ts";
import type { Log } from "../files/catalogue.ts";
import { uncompressedName } from "../files/rotation.ts";
import { type Fingerprint, keyOf, UNKNOWN } from "./fingerprint.ts";
import type { Survey } from "./survey.ts";

/** So many events at each end of a log are sought in the others. The outermost may have been cut. */
const PROBES = 3;
/** A line that more logs than this begin or end with says nothing about any two of them. */
const MOST_SHARERS = 16;

/** klog's --log-dir writes each record to the file of its own severity and to those of all lower ones. */
const SEVERITY_ENDING = /\.(INFO|WARNING|ERROR|FATAL)$/;

/** The same for logs whose names show that one program wrote them. */
export const writerOf = ({ key }: Log): string => uncompressedName(key).replace(SEVERITY_ENDING, "");

const isDated = ({ isTimed, moment }: Fingerprint): boolean => isTimed || moment !== UNKNOWN;
const probeKey = ({ text, isTimed, moment }: Fingerprint): number => (isTimed ? text : keyOf(text, UNKNOWN, moment));

const hostOf = (origin: string): string => origin.split("/")[0];

/** Whose lines a log may have between its two ends. A whole journal may have those of any unit of its host. */
function namesInUnreadPart({ origins }: Survey): string[] {
  // systemd writes in the log of every unit.
  const units = [...origins].filter((origin) => !origin.endsWith("/systemd"));
  return units.length > 1 ? units.map(hostOf) : units;
}

/** For each log, the others that it may share events with. */
export function findSuspects(surveys: ReadonlyMap<Log, Survey>): Map<Log, Set<Log>> {
  const suspects = new Map<Log, Set<Log>>();
  function pair(log: Log, others: Iterable<Log>): void {
    for (const other of others) {
      if (other === log) continue;
      entryOf(suspects, log, () => new Set()).add(other);
      entryOf(suspects, other, () => new Set()).add(log);
    }
  }

  const byWriter = groupBy(surveys.keys(), writerOf);
  const byProbe = new Map<number, Set<Log>>();
  const byName = new Map<string, Set<Log>>();
  for (const [log, { events, origins }] of surveys) {
    const dated = events.filter(isDated);
    for (const event of [...dated.slice(0, PROBES), ...dated.slice(-PROBES)]) {
      entryOf(byProbe, probeKey(event), () => new Set()).add(log);
    }
    for (const name of [...origins].flatMap((origin) => [origin, hostOf(origin)])) {
      entryOf(byName, name, () => new Set()).add(log);
    }
  }

  for (const [log, survey] of surveys) {
    pair(log, byWriter.get(writerOf(log)) ?? []);
    for (const name of survey.isWhole ? [] : namesInUnreadPart(survey)) pair(log, byName.get(name) ?? []);
    for (const event of survey.events) {
      const sharers = byProbe.get(probeKey(event));
      if (sharers && sharers.size <= MOST_SHARERS) pair(log, sharers);
    }
  }
  return suspects;
}
