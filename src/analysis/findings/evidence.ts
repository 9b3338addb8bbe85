// Divides a kind's episodes among its findings.

import type { ControlPlane } from "../../kinds/control-plane.ts";
import { copyOf, type Episode, inTimeOrder, joinEpisodes, recast, touches } from "../../kinds/episode.ts";
import { Evidence } from "../../kinds/evidence.ts";
import type { Kind } from "../../kinds/kind.ts";
import { gapMsOf, KINDS } from "../../kinds/table.ts";
import { clusterOf } from "../../kube/programs.ts";
import { groupBy } from "../../util/collections.ts";

type Group = { subject: string | undefined; split: string | undefined; episodes: Episode[] };

function episodesOfKind({ name, alsoFromCause, isNeverRoutine, select }: Kind, plane: ControlPlane): Episode[] {
  const borrowed = (alsoFromCause ? KINDS : [])
    .flatMap((other) => (other.name === name ? [] : plane.seriesOf(other.name)))
    .flatMap((series) => (series[0].symptom.cause === alsoFromCause ? series : []))
    .map((episode) => recast(episode, { kind: name, subject: undefined, variant: undefined, isEcho: true }));
  const episodes = plane
    .episodesOf(name)
    .concat(borrowed.sort(inTimeOrder))
    .filter((episode) => isNeverRoutine || episode.symptom.isFatal || !episode.instance.isRoutine(episode));
  return select ? select(episodes, plane) : episodes;
}

const knownIn = ({ subject, split }: Group): number => Number(subject !== undefined) + Number(split !== undefined);

/** A line that does not name its subject, say, is about whichever one was named at the same time, by its own writer if any. */
function joinVague(groups: Group[], gapMs: number): void {
  const most = groups.reduce((known, group) => Math.max(known, knownIn(group)), 0);
  for (const vague of groups.filter((group) => knownIn(group) < most)) {
    const named = groups
      .filter((other) => knownIn(other) > knownIn(vague))
      .filter(({ subject, split }) => (vague.subject ?? subject) === subject && (vague.split ?? split) === split)
      .map((group) => ({
        group,
        writers: new Set(group.episodes.map(({ instance }) => instance)),
        isNear: touches(group.episodes.slice(), Math.max(0, gapMs)),
      }));
    vague.episodes = vague.episodes.filter((episode) => {
      const near = named.filter(({ isNear }) => isNear(episode));
      const best = near.find(({ writers }) => writers.has(episode.instance)) ?? near[0];
      best?.group.episodes.push(episode);
      return !best;
    });
  }
}

function evidenceIn(ofCluster: readonly Episode[], kind: Kind, plane: ControlPlane): Evidence[] {
  const groups = [...groupBy(ofCluster, ({ symptom }) => symptom.subject)].flatMap(([subject, alike]) =>
    kind.splitBy
      ? Array.from(groupBy(alike, kind.splitBy), ([split, episodes]) => ({ subject, split, episodes }))
      : { subject, split: undefined, episodes: alike },
  );
  const gapMs = gapMsOf(kind.name);
  joinVague(groups, gapMs);
  const { countIn } = kind;
  const counted = (episode: Episode): Episode =>
    countIn
      ? copyOf({ ...episode, parts: episode.parts ?? [episode], count: countIn(new Evidence([episode], plane)) })
      : episode;
  return groups.flatMap(({ episodes }) =>
    episodes.length ? new Evidence(joinEpisodes(episodes, gapMs).map(counted), plane) : [],
  );
}

/** The evidence for each finding that the kind may give. */
export function evidenceFor(kind: Kind, plane: ControlPlane): Evidence[] {
  const clusters = groupBy(episodesOfKind(kind, plane), ({ instance }) => clusterOf(instance));
  return [...clusters.values()].flatMap((episodes) => evidenceIn(episodes, kind, plane));
}
