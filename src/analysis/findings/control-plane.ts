// Puts the summaries of all segments together, on the store's time axis.
import { unpackedCallers } from "../../kinds/audit-summary.ts";
import type { Caller, ControlPlane } from "../../kinds/control-plane.ts";
import { detailOf, type Episode, inTimeOrder } from "../../kinds/episode.ts";
import { isFact, KINDS } from "../../kinds/table.ts";
import { isControlPlane } from "../../kube/programs.ts";
import { readRecord } from "../../parse/record.ts";
import type { EventRef } from "../../store/order.ts";
import { readEvent } from "../../store/read-event.ts";
import { type Segment, timingOf } from "../../store/segment.ts";
import type { Store } from "../../store/store.ts";
import { TextGoneError, withText } from "../../store/text.ts";
import { concatenated, entryOf, firstIndex, groupBy } from "../../util/collections.ts";
import { withoutSecrets } from "../../util/secrets.ts";
import type { TimeRange } from "../../util/time.ts";
import { seriesIn, unansweredIn } from "./episodes.ts";
import { InstanceList, type Summarised, timeAt } from "./instances.ts";
import { followLifecycle, stageOf } from "./lifecycles.ts";
import { hostIn, membersIn } from "./members.ts";

export const refOf = ({ input, ordinal }: Episode, store: Store): EventRef => ({ input: store.inputs[input], ordinal });

/** Enough for a panic's stack. */
const MAX_MESSAGE_LENGTH = 20_000;

/** Secrets are masked now, as one that a title cuts in half would not be known later. */
export const readMessage = (ref: EventRef): string =>
  withoutSecrets(readRecord(readEvent(ref).text).body.slice(0, MAX_MESSAGE_LENGTH));

function messagesIn(segment: Segment, text: string, { start, end }: TimeRange): string[] {
  const { earliest, latest, times } = timingOf(segment);
  if (earliest > end || latest < start) return [];
  const { input, first, starts } = segment;
  const found: number[] = [];
  try {
    withText(segment.text, (bytes) => {
      for (let at = bytes.indexOf(text); at >= 0; at = bytes.indexOf(text, at + 1))
        found.push(firstIndex(starts.length, (index) => starts[index] > at) - 1);
    });
  } catch (error) {
    // The events of a file that has been rewritten say so themselves.
    if (!(error instanceof TextGoneError)) throw error;
  }
  return found
    .filter((index) => times[index] >= start && times[index] <= end)
    .map((index) => readMessage({ input, ordinal: first + index }));
}

function callersIn(parts: readonly Summarised[]): (Caller & TimeRange)[] {
  const callers = new Map<string, Caller & TimeRange>();
  for (const { segment, summary } of parts) {
    for (const { user, agent, client, grant, first, last } of unpackedCallers(summary.audit.callers)) {
      const [start, end] = [timeAt(segment, first), timeAt(segment, last)];
      const known = entryOf(callers, `${user}\n${agent}\n${client}\n${grant}`, () => ({
        user,
        agent,
        client,
        grant,
        start,
        end,
      }));
      known.start = Math.min(known.start, start);
      known.end = Math.max(known.end, end);
    }
  }
  return [...callers.values()];
}

const OF_ANY_PROGRAM = new Set(KINDS.flatMap(({ name, isOfAnyProgram }) => (isOfAnyProgram ? name : [])));

const merged = (series: readonly Episode[][]): Episode[] =>
  series.length === 1 ? series[0] : concatenated(series).sort(inTimeOrder);

const HOST_PROGRAMS = new Set<unknown>([null, "kernel", "systemd"]);

/** `parts` are in the order of their inputs. */
export function controlPlaneOf(parts: readonly Summarised[], store: Store): ControlPlane {
  const instances = new InstanceList(parts);
  const series = seriesIn(parts, instances);
  instances.label();
  const staged = merged(series.filter(([first]) => stageOf(first)));
  for (const [instance, events] of groupBy(staged, (episode) => episode.instance)) followLifecycle(instance, events);
  const hasControlPlane = instances.all.some(({ program }) => !HOST_PROGRAMS.has(program) && isControlPlane(program));
  const isElsewhere = ({ instance, symptom: { kind } }: Episode): boolean =>
    hasControlPlane && !isControlPlane(instance.program) && !OF_ANY_PROGRAM.has(kind);
  const seriesByKind = groupBy(series, ([first]) => (isElsewhere(first) ? "" : first.symptom.kind));
  const seriesOf = (kind: string): Episode[][] => seriesByKind.get(kind) ?? [];
  const byKind = new Map<string, Episode[]>();
  const episodesOf = (kind: string): Episode[] => entryOf(byKind, kind, () => merged(seriesOf(kind)));
  for (const fact of episodesOf("verbosity")) fact.instance.verbosity = Number(detailOf(fact, "status"));
  const members = membersIn(
    [...episodesOf("member"), ...episodesOf("start").filter(({ symptom }) => !symptom.subject)],
    episodesOf("etcd-member-down"),
  );
  let callers: ControlPlane["callers"] | undefined;
  return {
    instances: instances.all,
    end: store.timeRange()?.end ?? 0,
    get callers(): ControlPlane["callers"] {
      callers ??= callersIn(parts);
      return callers;
    },
    seriesOf,
    episodesOf,
    unanswered: unansweredIn(parts, instances),
    ofOtherWorkloads: episodesOf("").filter(({ symptom }) => !isFact(symptom.kind)),
    members,
    member: (id) => members.find((member) => member.id === id),
    memberAt: (address) => members.find(({ hosts }) => hosts.has(hostIn(address))),
    messageOf: (episode) => readMessage(refOf(episode, store)),
    messagesWith: (text, range) => parts.flatMap(({ segment }) => messagesIn(segment, text, range)),
  };
}
