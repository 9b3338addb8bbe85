import { MINUTE } from "../../../util/time.ts";
import { countOf, lengthOf, type Rule, type SeenEpisode } from "../evidence.ts";
import { someOf, times } from "../wording.ts";

/** These fail at every start, until the server has warmed up. */
const START_UP_CHECK = /^(?:poststarthook|informer-sync|autoregister-completion|shutdown)/;
const SLOWEST_START_MS = MINUTE;

export const notReady: Rule = (evidence) =>
  evidence
    .unexplainedBy(
      "not-ready",
      ({ kind }) => kind === "etcd-down",
      (folded) => `The server failed its health check ${times(countOf(folded))} meanwhile.`,
    )
    .flatMap((all) => {
      const checksIn = (episodes: SeenEpisode[]): string[] => [
        ...new Set(evidence.seen({ episodes }, "detail").flatMap((checks) => checks.split(","))),
      ];
      const isPersistent = (episode: SeenEpisode): boolean => episode.end - episode.start > SLOWEST_START_MS;
      // Probes come seconds or minutes apart, so many lone failures are persistent too.
      const failsOutsideStart =
        all.episodes.filter((episode) => !evidence.isRoutine(episode)).length > 3 + evidence.lives.startups.length;
      const episodes = all.episodes.filter((episode) => {
        if (evidence.isRoutine(episode)) return false;
        return (
          isPersistent(episode) || failsOutsideStart || checksIn([episode]).some((check) => !START_UP_CHECK.test(check))
        );
      });
      if (!episodes.length) return [];
      const trouble = { ...all, episodes };
      const wasSlowStart =
        checksIn(episodes).every((check) => START_UP_CHECK.test(check)) && lengthOf(trouble) < 5 * SLOWEST_START_MS;
      return evidence.finding(trouble, {
        severity: !wasSlowStart && (episodes.some(isPersistent) || failsOutsideStart) ? "critical" : "warning",
        title: `The server failed its health check ${times(countOf(trouble))}: ${someOf(checksIn(episodes))}`,
        details: [
          "A load balancer takes a server out while it is not ready, and the kubelet restarts one that is not live.",
        ],
        advice: "Run `kubectl get --raw '/readyz?verbose'` to see the failing check's reason.",
      });
    });
