// The episodes of the whole log, on the store's time axis.

import type { Tallies } from "../../kinds/details.ts";
import { detailOf, type Episode, joinEpisodes, type Lifecycle } from "../../kinds/episode.ts";
import { episodeAt, NUMBERS_PER_EPISODE, type SegmentEpisode } from "../../kinds/segment-episodes.ts";
import { keyOf, readKey, type SymptomKey } from "../../kinds/symptom.ts";
import { gapMsOf, isFact } from "../../kinds/table.ts";
import { entryOf } from "../../util/collections.ts";
import { SECOND } from "../../util/time.ts";
import { type InstanceList, type Summarised, timeAt } from "./instances.ts";

function place(
  own: SegmentEpisode,
  symptom: SymptomKey,
  instance: Lifecycle,
  { segment, mask }: Summarised,
  tallies: Tallies,
): Episode {
  return {
    start: timeAt(segment, own.earliest) - own.leadMs,
    end: timeAt(segment, own.latest),
    count: own.count,
    symptom,
    instance,
    worstMs: own.worstMs,
    totalMs: own.totalMs,
    input: segment.input.index,
    ordinal: segment.first + own.first,
    time: timeAt(segment, own.first),
    isSelected: mask[own.first] === 1,
    tallies,
    talliesAt: own.talliesAt,
    parts: undefined,
  };
}

/** The episodes of each symptom in each instance, in order of time. They are the same wherever the log was cut. */
export function seriesIn(parts: readonly Summarised[], instances: InstanceList): Episode[][] {
  const byKey = new Map<string, { symptom: SymptomKey; byInstance: Map<Lifecycle, Episode[]> }>();
  for (const part of parts) {
    const { keys, ends, numbers, tallies } = part.summary;
    for (let series = 0; series < keys.length; series++) {
      const [key, from, to] = [keys[series], series ? ends[series - 1] : 0, ends[series]];
      const { symptom, byInstance } = entryOf(byKey, key, () => ({ symptom: readKey(key), byInstance: new Map() }));
      if (!part.hasMatch && !isFact(symptom.kind)) continue;
      const writer = instances.of(part.segment, numbers[from]);
      // systemd and a pod's status tell of another program's starts and ends.
      const about = /^(?:start|stop|exit)$/.test(symptom.kind) && symptom.subject;
      for (let at = from; at < to; at += NUMBERS_PER_EPISODE) {
        const episode = place(episodeAt(numbers, at), symptom, writer, part, tallies);
        if (about) episode.instance = instances.named(about, detailOf(episode, "host") ?? writer.host, episode.start);
        entryOf(byInstance, episode.instance, () => []).push(episode);
      }
    }
  }
  return [...byKey.values()].flatMap(({ symptom, byInstance }) =>
    Array.from(byInstance.values(), (alike) => joinEpisodes(alike, gapMsOf(symptom.kind))),
  );
}

/** A write that has waited this long when its log ends is not merely under way. */
const UNANSWERED_MS = 5 * SECOND;
const UNANSWERED = keyOf({ kind: "timeout", cause: "unanswered", witness: "audit", name: "" });
const [ONE_DETAIL, FIRST_NAME] = [Uint32Array.of(1, 0, 1), Uint8Array.of(0)];

export function unansweredIn(parts: readonly Summarised[], instances: InstanceList): Episode[] {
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
      leadMs: 0,
      latest: index,
      count: 1,
      worstMs: 0,
      totalMs: 0,
      talliesAt: 0,
    };
    const tallies: Tallies = { pairs: ONE_DETAIL, names: FIRST_NAME, nameList: ["auditId"], values: [id] };
    const episode = place(own, UNANSWERED, instances.of(part.segment, index), part, tallies);
    const isOverdue = episode.instance.range.end - episode.start >= UNANSWERED_MS;
    return keepsAnswers && isOverdue && episode.isSelected && !answered.has(id) ? episode : [];
  });
}
