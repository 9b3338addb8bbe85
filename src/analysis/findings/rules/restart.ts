import { loneEpisode, type Rule } from "../evidence.ts";
import { someOf, times } from "../wording.ts";

export const restart: Rule = (evidence) =>
  [false, true].flatMap((clean) => {
    const restarts = evidence.lives.restarts
      .filter((each) => each.clean === clean && each.event.isSelected)
      .sort((a, b) => a.start - b.start);
    if (!restarts.length) return [];
    const episodes = restarts.map(({ start, end }) => loneEpisode(start, end));
    const servers = [...new Set(restarts.map(({ event }) => event.server))];
    const isOneOfSeveral = evidence.lives.events.some(({ server }) => server !== servers[0]);
    const seen = clean
      ? "It logged a graceful shutdown before it started again."
      : "The old process fell silent with no shutdown logged, so it was probably killed or crashed.";
    return evidence.finding(
      { kind: "restart", subject: null, episodes },
      {
        severity: clean ? "notice" : restarts.length > 2 ? "critical" : "warning",
        title: `The server ${clean ? "was restarted" : "died and restarted"} ${times(restarts.length)}`,
        details: [seen, ...(isOneOfSeveral ? [`Restarted: ${someOf(servers)}.`] : [])],
        advice: clean
          ? "If nobody meant to, check for a changed static pod manifest and for failed liveness probes in the kubelet's log."
          : "Check the node for an out-of-memory kill (dmesg, the container's last state) or a reboot.",
        query: clean ? "symptom:stop,start" : "symptom:start",
        example: restarts[0].event.ref,
        ongoing: false,
        clean,
      },
    );
  });
