// Puts the summaries of all segments together, on the store's time axis.
import type { Caller, ControlPlane } from "../../kinds/control-plane.ts";
import { detailOf, type Episode, inTimeOrder, joinEpisodes, type Lifecycle } from "../../kinds/episode.ts";
import { type SegmentEpisode, unpacked } from "../../kinds/segment-episodes.ts";
import type { SymptomKey } from "../../kinds/symptom.ts";
import { gapMsOf, isFact } from "../../kinds/table.ts";
import { isControlPlane } from "../../kube/programs.ts";
import { readRecord } from "../../parse/record.ts";
import type { EventRef } from "../../store/order.ts";
import { readEvent } from "../../store/read-event.ts";
import { type Segment, timingOf } from "../../store/segment.ts";
import type { Store } from "../../store/store.ts";
import { TextGoneError, withText } from "../../store/text.ts";
import { concatenated, entryOf, firstIndex, groupBy } from "../../util/collections.ts";
import { withoutSecrets } from "../../util/secrets.ts";
import { SECOND, type TimeRange } from "../../util/time.ts";
import { InstanceList, type Summarised, timeAt } from "./instances.ts";
import { followLifecycle, stageOf } from "./lifecycles.ts";
import { hostIn, membersIn } from "./members.ts";

export const refOf = ({ event }: Episode, store: Store): EventRef => ({
  input: store.inputs[event.input],
  ordinal: event.ordinal,
});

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

function place(own: SegmentEpisode, symptom: SymptomKey, instance: Lifecycle, part: Summarised): Episode {
  const { first, count, worstMs, totalMs, tallies } = own;
  const { segment, summary, mask } = part;
  return {
    start: timeAt(segment, own.earliest) - own.leadMs,
    end: timeAt(segment, own.latest),
    count,
    symptom,
    instance,
    worstMs,
    totalMs,
    event: { input: segment.input.index, ordinal: segment.first + first, time: timeAt(segment, first) },
    isSelected: mask[first] === 1,
    tallies,
    details: summary.details,
    parts: undefined,
  };
}

const seriesKey = ({ name, witness, cause, variant, isEcho, isFatal }: SymptomKey): string =>
  `${name}\n${witness}\n${cause}\n${variant}\n${isEcho}${isFatal}`;

/** The episodes of the whole log, the same wherever it was cut into segments. */
function episodesIn(parts: readonly Summarised[], instances: InstanceList): Episode[] {
  const byInstance = new Map<Lifecycle, Map<string, Episode[]>>();
  for (const part of parts) {
    for (const series of part.summary.series) {
      const { symptom } = series;
      const own = unpacked(part.summary, series);
      const [writer, key] = [instances.of(part.segment, own[0].first), seriesKey(symptom)];
      // systemd and a pod's status tell of another program's starts and ends.
      const about = /^(?:start|stop|exit)$/.test(symptom.kind) && symptom.subject;
      for (const each of own) {
        const episode = place(each, symptom, writer, part);
        if (about) episode.instance = instances.named(about, detailOf(episode, "host") ?? writer.host, episode.start);
        const byKey = entryOf(byInstance, episode.instance, () => new Map());
        entryOf(byKey, key, (): Episode[] => []).push(episode);
      }
    }
  }
  const series = [...byInstance.values()].flatMap((byKey) => [...byKey.values()]);
  return concatenated(series.map((alike) => joinEpisodes(alike, gapMsOf(alike[0].symptom.kind))));
}

function callersIn(parts: readonly Summarised[]): (Caller & TimeRange)[] {
  const callers = new Map<string, Caller & TimeRange>();
  for (const { segment, summary } of parts) {
    for (const { user, agent, client, grant, first, last } of summary.audit.callers) {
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

/** A write that has waited this long when its log ends is not merely under way. */
const UNANSWERED_MS = 5 * SECOND;
const UNANSWERED: SymptomKey = { kind: "timeout", cause: "unanswered", witness: "audit", name: "" };

function unansweredIn(parts: readonly Summarised[], instances: InstanceList): Episode[] {
  if (!parts.some(({ summary }) => summary.audit.received.size)) return [];
  const answered = new Set(parts.flatMap(({ summary }) => summary.audit.answered));
  const received = parts.flatMap((part) =>
    Array.from(part.summary.audit.received, ([id, index]) => ({ part, id, index })),
  );
  const keepsAnswers =
    parts.some(({ summary }) => summary.audit.hasPairs) || received.some(({ id }) => answered.has(id));
  return received.flatMap(({ part, id, index }) => {
    const own = {
      first: index,
      earliest: index,
      latest: index,
      leadMs: 0,
      count: 1,
      worstMs: 0,
      totalMs: 0,
      tallies: [0, 1],
    };
    const episode: Episode = {
      ...place(own, UNANSWERED, instances.of(part.segment, index), part),
      details: [{ name: "auditId", value: id }],
    };
    const isOverdue = episode.instance.range.end - episode.start >= UNANSWERED_MS;
    return keepsAnswers && isOverdue && episode.isSelected && !answered.has(id) ? episode : [];
  });
}

const HOST_PROGRAMS = new Set<unknown>([null, "kernel", "systemd"]);

/** `parts` are in the order of their inputs. */
export function controlPlaneOf(parts: readonly Summarised[], store: Store): ControlPlane {
  const instances = new InstanceList(parts);
  const episodes = episodesIn(parts, instances);
  instances.label();
  for (const [instance, events] of groupBy(episodes.filter(stageOf).sort(inTimeOrder), (episode) => episode.instance))
    followLifecycle(instance, events);
  const hasControlPlane = instances.all.some(({ program }) => !HOST_PROGRAMS.has(program) && isControlPlane(program));
  // A host that runs out of something does so for every program on it.
  const isElsewhere = ({ instance, symptom: { kind } }: Episode): boolean =>
    hasControlPlane && !isControlPlane(instance.program) && kind !== "resource-exhausted" && kind !== "tunnel-down";
  const byKind = groupBy(episodes, (episode) => (isElsewhere(episode) ? "" : episode.symptom.kind));
  for (const ofKind of byKind.values()) ofKind.sort(inTimeOrder);
  const episodesOf = (kind: string): Episode[] => byKind.get(kind) ?? [];
  for (const fact of episodesOf("verbosity")) fact.instance.verbosity = Number(detailOf(fact, "status"));
  const members = membersIn(
    [...episodesOf("member"), ...episodesOf("start").filter(({ symptom }) => !symptom.subject)],
    episodesOf("etcd-member-down"),
  );
  return {
    instances: instances.all,
    end: store.timeRange()?.end ?? 0,
    callers: callersIn(parts),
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
