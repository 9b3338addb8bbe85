import { SECOND } from "../../util/time.ts";
import type { Kind, Verdict } from "../kind.ts";
import { inOneInstance } from "../mechanisms.ts";
import { abridged, optional, times } from "../wording.ts";

/** The frames that only carry a panic. */
const CARRIER =
  /^(?:runtime[./]|panic\(|created by|net\/http\.|go\.uber\.org\/zap|golang\.org\/x\/net|.*(?:util\/runtime|klog|[pP]anicRecovery|timeoutHandler|finisher\.))/;

function firstFrame(message: string): string | undefined {
  const frames = Array.from(message.matchAll(/(?:^|\\n)[\t ]*([\w./-]+\.[\w.()*[\]]+)\(/gm), ([, frame]) => frame);
  return frames.find((frame) => !CARRIER.test(frame));
}

/** The runtime's own complaints. A program also panics on purpose, at what it cannot go on from. */
const GO_FAULT =
  /runtime error|nil pointer|nil map|concurrent map|interface conversion|closed channel|stack overflow|out of range/;

export const crash: Kind = {
  name: "crash",
  help: { seen: "A Go panic or fatal error. It says whether the process survived.", severity: "Critical" },
  depth: "process",
  gapMs: 2 * SECOND,
  isNeverRoutine: true,
  splitBy: ({ instance }) => instance.label,
  signatures: [
    {
      literal: ["panic: ", "fatal error: "],
      pattern: /^(?:panic|fatal error): (?![FE]\d{4} |unreachable\b)/,
      details: { mark: "died" },
      samples: ["panic: runtime error: index out of range [2] with length 2", "fatal error: concurrent map writes"],
    },
    { literal: "Observed a panic", unless: /abort Handler|killing connection/ },
    {
      literal: ["apiserver panic'd", "panic serving"],
      unless: /abort Handler|killing connection/,
      details: { mark: "survived" },
      isInfo: true,
    },
  ],
  lookAlikes: ["panic: F0304 10:00:00.000000 812 server.go:10] giving up"],
  causedBy: [
    {
      kinds: ["resource-exhausted", "etcd-corrupt"],
      when: (effect, cause) => inOneInstance(effect, cause) && !GO_FAULT.test(effect.message),
    },
  ],
  judge(evidence): Verdict | undefined {
    const { message, count } = evidence;
    const words = /panic="((?:[^"\\]|\\.)+)"/.exec(message)?.[1] ?? message.replace(/^(?:Observed a )?panic: /, "");
    const hasDied = evidence.has("died");
    return {
      severity: "critical",
      title: `${evidence.who()} ${hasDied ? "crashed" : "panicked"} ${times(count)}: ${abridged(words)}`,
      details: [
        optional("In ", firstFrame(message), "."),
        !hasDied && evidence.has("survived") && "The panic was in one request's handler, and the process went on.",
      ],
      advice: GO_FAULT.test(words)
        ? "This is a bug: try the newest patch release, and search its issues for that message and function."
        : "Check what the message names. If nothing is wrong there, try the newest patch release, and search its issues.",
    };
  },
};
