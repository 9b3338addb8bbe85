import { loneEpisode, type Rule } from "../evidence.ts";
import { someOf, times } from "../wording.ts";

export const failedStart: Rule = (evidence) => {
  const failures = evidence.lives.failedStarts.filter(({ isSelected }) => isSelected).sort((a, b) => a.time - b.time);
  if (!failures.length) return [];
  const reasons = [...new Set(failures.map(({ detail }) => detail ?? "no reason given"))];
  const ongoing = failures.some(({ isRecovered }) => !isRecovered);
  const episodes = failures.map(({ time }) => loneEpisode(time, time));
  return [
    evidence.finding(
      { kind: "failed-start", subject: null, episodes },
      {
        severity: "critical",
        title: `The server failed to start ${times(failures.length)}: ${reasons[0]}`,
        details: [
          ...(reasons.length > 1 ? [`Other reasons: ${someOf(reasons.slice(1))}.`] : []),
          ongoing ? "It had not started by the end of the log." : "A later start succeeded.",
        ],
        advice:
          "The error names the flag, file or port to mend; check what last changed in the server's configuration.",
        example: failures[0].ref,
        ongoing,
      },
    ),
  ];
};
