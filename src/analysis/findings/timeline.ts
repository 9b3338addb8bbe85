// What happened, in order: starts, exits, elections, culprits' changes, and when each finding began.
import type { ControlPlane } from "../../kinds/control-plane.ts";
import { detailOf, type Episode, type Lifecycle } from "../../kinds/episode.ts";
import { optional } from "../../kinds/wording.ts";
import { isControlPlane } from "../../kube/programs.ts";
import type { Store } from "../../store/store.ts";
import { groupBy } from "../../util/collections.ts";
import type { FindingTree } from "./causes.ts";
import { refOf } from "./control-plane.ts";
import type { Finding, TimelineEntry } from "./finding.ts";

type Happening = Pick<TimelineEntry, "type" | "text"> & {
  episode: Episode;
  time?: number;
  finding?: string;
  instance?: Lifecycle;
};

function lifeOf({ runs, label }: Lifecycle): Happening[] {
  const name = label || "The process";
  return runs.flatMap(({ start, stop, failure, exit }): Happening[] => {
    const status = exit && optional(" with status ", detailOf(exit, "status"));
    const end = exit ?? failure;
    return [
      ...(start
        ? [
            {
              type: "start" as const,
              episode: start,
              text: `${name} started${optional(", at ", detailOf(start, "version"))}`,
            },
          ]
        : []),
      ...(stop && !failure ? [{ type: "exit" as const, episode: stop, text: `${name} began to shut down` }] : []),
      ...(end ? [{ type: "exit" as const, episode: end, time: end.end, text: `${name} exited${status ?? ""}` }] : []),
    ];
  });
}

/** Every member logs each election, and it is told once. */
function electionsIn(plane: ControlPlane): Happening[] {
  const won = plane.episodesOf("etcd-election").filter((episode) => detailOf(episode, "mark") === "won");
  return Array.from(
    groupBy(won, (episode) => detailOf(episode, "term")),
    ([term, [episode]]) => {
      const id = detailOf(episode, "id") ?? "";
      const member = plane.member(id);
      return {
        type: "election",
        episode,
        instance: member?.instance,
        text: `etcd elected ${member?.name ?? id} as its leader, for term ${term}`,
      };
    },
  );
}

function happeningsOf({ evidence, verdict }: FindingTree, { id, severity, causedBy }: Finding): Happening[] {
  const { culprit, title, instances } = verdict;
  if ((severity === "notice" && !causedBy) || evidence.kind === "restart") return [];
  const own: Happening = {
    type: "finding",
    episode: evidence.example,
    time: Math.max(evidence.start, evidence.causedBy?.start ?? evidence.start),
    instance: instances?.[0],
    text: title,
    finding: id,
  };
  return culprit
    ? [{ type: "change", episode: culprit.episode, text: `${culprit.user} ${culprit.action}`, finding: id }, own]
    : [own];
}

export function timelineOf(
  findings: ReadonlyMap<FindingTree, Finding>,
  plane: ControlPlane,
  store: Store,
): TimelineEntry[] {
  const facts = [
    ...plane.instances.filter(({ program }) => isControlPlane(program)).flatMap(lifeOf),
    ...electionsIn(plane),
  ];
  return [
    ...[...findings].flatMap(([tree, finding]) => happeningsOf(tree, finding)),
    ...facts.filter(({ episode }) => episode.isSelected),
  ]
    .map(({ type, text, episode, time = episode.start, finding = null, instance = episode.instance }) => {
      const { program, host } = instance;
      return { time, program, host, type, text, finding, ref: refOf(episode, store) };
    })
    .sort((a, b) => a.time - b.time);
}
