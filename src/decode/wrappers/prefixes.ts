// Wrappers that put text before each line. They stack, so each needs to describe only its own part.
import type { Layer, Wrapper } from "./layer.ts";

export type Prefix = {
  name: string;
  /** Takes off exactly one separating space, to keep indentation. */
  pattern: RegExp;
  /** The groups of the pattern that hold these. A fragment's `partial` group is `P`. */
  time?: number;
  source?: number;
  partial?: number;
  /** Picks the parts of the source that name it. */
  origin?: RegExp;
  /** Undoes what the wrapper did to the line itself. */
  restore?: (text: string) => string;
  ambiguous?: true;
  sample: string;
};

const ISO = String.raw`\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:[.,]\d{1,9})?(?:Z|[+-]\d\d:?\d\d)?`;
const SYSLOG_TIME = String.raw`[^\s\d]{3,9} [ \d]\d \d\d:\d\d:\d\d(?:\.\d{1,9})?`;
const HOST_AND_UNIT = String.raw`[\w.-]+ [\w.@/()-]+`;
const NAME = "[a-z0-9][a-z0-9.-]{0,252}";
const POD = `(?=[a-z0-9.]{1,63}-)${NAME}`;

/** A line that is empty inside may have lost its separating space to an editor. */
const before = (pattern: string): RegExp => new RegExp(`^${pattern}(?: |$)`);

const WHOLE = /(.*)/;
const SYSLOG_ORIGIN = /(\S+) ([^[ ]+)/;

export const hasOctalEscapes = (text: string): boolean => text.includes("#01");

/** journalctl prints a tab as eight spaces, and rsyslog writes control characters in octal. */
function restoreSyslog(text: string): string {
  if (text[0] === " ") return text.replace(/^(?: {8}){1,2}(?! {8})/, (spaces) => "\t".repeat(spaces.length / 8));
  return hasOctalEscapes(text) ? text.replaceAll("#011", "\t").replaceAll("#012", "\n") : text;
}

const SYSLOG = { time: 1, source: 2, origin: SYSLOG_ORIGIN, restore: restoreSyslog };

/** The first that fits is taken. */
export const PREFIXES: readonly Prefix[] = [
  {
    name: "CRI",
    pattern: before(String.raw`(${ISO}) (stdout|stderr) ([PF])(?::\S{1,40})?`),
    time: 1,
    source: 2,
    partial: 3,
    sample: "2026-03-04T10:15:02.12345678Z stderr F ",
  },
  {
    name: "kubectl --prefix",
    pattern: before(String.raw`\[pod/(${NAME}/${NAME})\]`),
    source: 1,
    origin: /([^/]+)/,
    sample: "[pod/kube-apiserver-cp1/kube-apiserver] ",
  },
  {
    name: "journalctl and syslog",
    pattern: before(String.raw`(?:<\d{1,3}>)?(${SYSLOG_TIME}) (${HOST_AND_UNIT}(?:\[\d{1,10}\])?):`),
    ...SYSLOG,
    sample: "Mar 04 10:15:02 cp1 kube-apiserver[812]: ",
  },
  {
    name: "journalctl -o short-iso, short-full or short-unix",
    pattern: before(
      String.raw`(?:[A-Z][a-z]{2} )?(${ISO}|\d{10}\.\d{6})(?: [A-Z]{3,5})? (${HOST_AND_UNIT}\[\d{1,10}\]):`,
    ),
    ...SYSLOG,
    sample: "2026-03-04T11:15:02+0100 cp1 k3s[812]: ",
  },
  {
    name: "syslog, RFC 5424",
    pattern: before(
      String.raw`<\d{1,3}>1 (${ISO}) (${HOST_AND_UNIT} \S{1,128}) \S{1,32} (?:-|(?:\[[^\]]{1,999}\]){1,9})`,
    ),
    ...SYSLOG,
    sample: "<30>1 2026-03-04T10:15:02Z cp1 kube-apiserver 812 - - ",
  },
  {
    name: "logcli",
    // Labels are padded to one width. The line that closes a long value keeps its own space.
    pattern: new RegExp(String.raw`^(${ISO}) (\{(?:\w{1,99}="[^"]{0,999}",? ?){0,40}\})(?: {1,999}?(?= >|[^ ]|$)|$)`),
    time: 1,
    source: 2,
    origin: /\b(?:pod|pod_name|host|hostname)="([^"]*)"/,
    sample: '2026-03-04T10:15:02Z {pod="kube-apiserver-cp1"} ',
  },
  {
    name: "aws logs tail",
    pattern: before(String.raw`(${ISO}) ([a-z-]{1,40}-[\da-f]{32})`),
    time: 1,
    source: 2,
    origin: WHOLE,
    sample: "2026-03-04T10:15:02.123000+00:00 kube-apiserver-9f2c0a1b9f2c0a1b9f2c0a1b9f2c0a1b ",
  },
  {
    name: "kubectl --timestamps",
    pattern: before(String.raw`(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{9}(?:Z|[+-]\d\d:\d\d))(?! std(?:out|err) [PF]\b)`),
    time: 1,
    sample: "2026-03-04T10:15:02.123456789Z ",
  },
  {
    name: "any other time, as from CI, Grafana or stern",
    pattern: new RegExp(String.raw`^(?:\d{13,19}\t)?\[?(${ISO}|\d\d-\d\d \d\d:\d\d:\d\d)\]?(?:[ \t]|$)`),
    time: 1,
    ambiguous: true,
    sample: "[2026-03-04T10:15:02.123Z] ",
  },
  {
    name: "syslog with an ISO time and no process id",
    pattern: before(`(${ISO}) (${HOST_AND_UNIT}):`),
    ...SYSLOG,
    ambiguous: true,
    sample: "2026-03-04T10:15:02.123456+00:00 cp1 kube-apiserver: ",
  },
  {
    name: "stern, with namespaces",
    pattern: before(`(${NAME} ${POD} ${NAME})`),
    source: 1,
    origin: / (\S+)/,
    ambiguous: true,
    sample: "kube-system kube-apiserver-cp1 kube-apiserver ",
  },
  {
    name: "stern",
    pattern: before(`(${POD} ${NAME})`),
    source: 1,
    origin: /(\S+)/,
    ambiguous: true,
    sample: "kube-apiserver-cp1 kube-apiserver ",
  },
  {
    name: "docker compose",
    pattern: before(String.raw`([\w.-]{1,100}) {1,100}\|`),
    source: 1,
    origin: WHOLE,
    ambiguous: true,
    sample: "api-1  | ",
  },
  {
    name: "the name of a log stream",
    pattern: before(String.raw`(kube-[a-z-]{1,40}-[\da-f]{4,32})`),
    source: 1,
    origin: WHOLE,
    ambiguous: true,
    sample: "kube-apiserver-9f2c ",
  },
  {
    name: "grep -n and cat -n",
    pattern: /^(?:\d{1,10}[:-](?!\d\d[-:])| {0,5}\d{1,10}\t)/,
    ambiguous: true,
    sample: "212:",
  },
];

export function prefixWrapper(prefix: Omit<Prefix, "name" | "sample">): Wrapper {
  const { pattern, time, source, partial, origin, restore, ambiguous = false } = prefix;
  const wrapper: Wrapper = {
    unwrap(line): Layer | undefined {
      const match = pattern.exec(line);
      if (!match) return undefined;
      const text = line.slice(match[0].length);
      return {
        wrapper,
        text: restore ? restore(text) : text,
        source: source ? match[source] : "",
        time: time ? match[time] : undefined,
        partial: partial !== undefined && match[partial] === "P",
        ambiguous,
      };
    },
    originOf: (name): string => origin?.exec(name)?.slice(1).join("/") ?? "",
  };
  return wrapper;
}

const INDENT = /^(?:[ \t]{1,64}|(?:> ?){1,4}|\* )/;

/** Indentation or quoting from a paste. Only as much as a record's first line has is taken off the others. */
export function indentWrapper(line: string): Wrapper | undefined {
  const indent = INDENT.exec(line)?.[0];
  if (indent === undefined) return undefined;
  const wrapper: Wrapper = {
    unwrap(next): Layer | undefined {
      if (!next.startsWith(indent) && next !== indent.trimEnd()) return undefined;
      return { wrapper, text: next.slice(indent.length), source: "", time: undefined, partial: false, ambiguous: true };
    },
    originOf: (): string => "",
  };
  return wrapper;
}
