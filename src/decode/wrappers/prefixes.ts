// Wrappers that put text before each line. They stack, so each needs to describe only its own part.
import type { Writer } from "../origin.ts";
import type { Layer, Wrapper } from "./layer.ts";

export type Prefix = {
  name: string;
  /** Takes off exactly one separating space, to keep indentation. */
  pattern: RegExp;
  /** The groups of the pattern that hold these. A fragment's `partial` group is `P`. */
  time?: number;
  sequence?: number;
  source?: number;
  partial?: number;
  /** Takes the source apart, with groups named as in `Writer`. */
  writer?: RegExp;
  /** Undoes what the wrapper did to the line itself. */
  restore?: (text: string) => string;
  /** What to tell the user, if the text stands in for a line that was left out. */
  lossOf?: (text: string) => string | undefined;
  isSearchResult?: true;
  ambiguous?: true;
  /** A source that matches this is not ambiguous. */
  sureIf?: RegExp;
  sample: string;
};

const ISO = String.raw`\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:[.,]\d{1,9})?(?:Z|[+-]\d\d:?\d\d)?`;
const SYSLOG_TIME = String.raw`[^\s\d]{3,9} [ \d]\d \d\d:\d\d:\d\d(?:\.\d{1,9})?`;
const HOST = String.raw`[\w.-]{1,253}`;
const UNIT = String.raw`(?!Trace\[)[\w.@/()-]{1,200}`;
const PID = String.raw`\[\d{1,10}\]`;
/** `kubelet[812]`, or `kernel`. Other tags without a process id look like any word before a colon. */
const SURE_TAG = `(?:${UNIT}${PID}|kernel)`;
const ANY_TAG = `(?:${HOST} )?${UNIT}(?:${PID})?`;
const STRUCTURED_DATA = String.raw`(?:\[(?:[^\]\\]|\\.){1,9999}\]){1,32}`;
const NAME = "[a-z0-9][a-z0-9.-]{0,252}";
const POD = `(?=[a-z0-9.]{1,63}-)${NAME}`;

/** A line that is empty inside may have lost its separating space to an editor. */
const before = (pattern: string): RegExp => new RegExp(`^${pattern}(?: |$)`);

/** Finds one of Loki's labels, wherever it stands among the others. */
const label = (part: keyof Writer, names: string = part): string =>
  String.raw`(?=.*?\b(?:${names})="(?<${part}>[^"]*)"|)`;

const WHOLE = /(?<name>.*)/;
const STERN = /(?<pod>\S+) (?<container>\S+)$/;

export const hasOctalEscapes = (text: string): boolean => text.includes("#01");

/** journalctl prints a tab as eight spaces. */
const withTabs = (text: string): string =>
  text[0] === " " ? text.replace(/^(?: {8}){1,2}(?! {8})/, (spaces) => "\t".repeat(spaces.length / 8)) : text;

/** rsyslog writes control characters in octal. */
function restoreSyslog(text: string): string {
  if (!hasOctalEscapes(text)) return withTabs(text);
  return withTabs(text)
    .replaceAll("#011", "\t")
    .replace(/#015$/, "")
    .replace(/(?:#015)?#012/g, "\n");
}

const lossOf = (text: string): string | undefined =>
  text[0] === "[" && /^\[[\d.]+[BKM] blob data\]$/.test(text)
    ? "journalctl left out messages that are not printable; save the journal again with --all"
    : undefined;

const SYSLOG = {
  time: 1,
  source: 2,
  writer: /^(?:(?:-|(?<host>\S+)) )?(?<unit>[^[ ]+)/,
  restore: restoreSyslog,
  lossOf,
};
/** For the forms that only journalctl writes. */
const JOURNAL = { ...SYSLOG, restore: withTabs };
const SURE_IF_TAGGED = { ambiguous: true, sureIf: /\]$|(?:^| )kernel$/ } as const;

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
    writer: /(?<pod>[^/]+)\/(?<container>.+)/,
    sample: "[pod/kube-apiserver-cp1/kube-apiserver] ",
  },
  {
    name: "kubectl --timestamps",
    pattern: before(String.raw`(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{9}(?:Z|[+-]\d\d:\d\d))(?! std(?:out|err) [PF]\b)`),
    time: 1,
    sample: "2026-03-04T10:15:02.123456789Z ",
  },
  {
    name: "journalctl and syslog",
    pattern: before(String.raw`(?:<\d{1,3}>)?(${SYSLOG_TIME}) (${HOST} ${UNIT}(?:${PID})?|${SURE_TAG}):`),
    ...SYSLOG,
    sample: "Mar 04 10:15:02 cp1 kube-apiserver[812]: ",
  },
  {
    name: "journalctl -o short-full or with-unit",
    pattern: before(String.raw`[A-Z][a-z]{2} (${ISO} (?:[A-Za-z]{1,6}|[+-]\d\d(?:\d\d)?)) (${ANY_TAG}):`),
    ...JOURNAL,
    sample: "Wed 2026-03-04 18:15:02 +08 cp1 kubelet.service[812]: ",
  },
  {
    name: "journalctl -o short-iso or short-unix, and syslog with an ISO time",
    pattern: before(String.raw`(?:<\d{1,3}>)?(${ISO}|\d{10}\.\d{6}) (${ANY_TAG}):`),
    ...SYSLOG,
    ...SURE_IF_TAGGED,
    sample: "2026-03-04T11:15:02+0100 cp1 k3s[812]: ",
  },
  {
    name: "journalctl -o short-monotonic or short-delta",
    pattern: before(String.raw`\[ {0,4}(\d{1,9}\.\d{6})(?: <[ \d.]{8,20}[ *]?>| {1,20})?\] (${ANY_TAG}):`),
    ...JOURNAL,
    ...SURE_IF_TAGGED,
    time: undefined,
    sequence: 1,
    sample: "[19301.000119] cp1 k3s[812]: ",
  },
  {
    name: "journalctl -o json-seq or json-sse",
    pattern: /^(?:\x1e|data: )/,
    ambiguous: true,
    sample: "data: ",
  },
  {
    name: "a journal's tag, in a paste that lost the date",
    pattern: before(String.raw`(?:\d\d:\d\d:\d\d(?:\.\d{6})? )?(?=[a-z])(${ANY_TAG}):`),
    ...SYSLOG,
    ...SURE_IF_TAGGED,
    time: undefined,
    source: 1,
    sample: "cp1 kubelet[1495]: ",
  },
  {
    name: "syslog, RFC 5424",
    // rsyslog keeps the space that followed the tag. The line that closes a long value needs its own.
    pattern: new RegExp(
      String.raw`^<\d{1,3}>1 (?:(${ISO})|-) (${HOST} ${UNIT} \S{1,128}) \S{1,32} (?:-|${STRUCTURED_DATA})` +
        String.raw`(?: (?:\xef\xbb\xbf)?(?: (?!>))?|$)`,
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
    writer: new RegExp(
      [label("pod", "pod|pod_name"), label("container"), label("host", "host|hostname"), label("unit")].join(""),
    ),
    isSearchResult: true,
    sample: '2026-03-04T10:15:02Z {pod="kube-apiserver-cp1"} ',
  },
  {
    name: "aws logs tail",
    pattern: before(String.raw`(${ISO}) ([a-z-]{1,40}-[\da-f]{32})`),
    time: 1,
    source: 2,
    writer: WHOLE,
    sample: "2026-03-04T10:15:02.123000+00:00 kube-apiserver-9f2c0a1b9f2c0a1b9f2c0a1b9f2c0a1b ",
  },
  {
    name: "any other time, as from CI, Grafana or stern",
    pattern: new RegExp(String.raw`^(?:\d{13,19}\t)?\[?(${ISO}|\d\d-\d\d \d\d:\d\d:\d\d)\]?(?:[ \t]|$)`),
    time: 1,
    ambiguous: true,
    sample: "[2026-03-04T10:15:02.123Z] ",
  },
  {
    name: "stern, with namespaces",
    pattern: before(`(${NAME} ${POD} ${NAME})`),
    source: 1,
    writer: STERN,
    ambiguous: true,
    sample: "kube-system kube-apiserver-cp1 kube-apiserver ",
  },
  {
    name: "stern",
    pattern: before(`(${POD} ${NAME})`),
    source: 1,
    writer: STERN,
    ambiguous: true,
    sample: "kube-apiserver-cp1 kube-apiserver ",
  },
  {
    name: "docker compose",
    pattern: before(String.raw`([\w.-]{1,100}) {1,100}\|`),
    source: 1,
    writer: WHOLE,
    ambiguous: true,
    sample: "api-1  | ",
  },
  {
    name: "the name of a log stream",
    pattern: before(String.raw`(kube-[a-z-]{1,40}-[\da-f]{4,32})`),
    source: 1,
    writer: WHOLE,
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
  const {
    pattern,
    time,
    sequence,
    source,
    partial,
    writer,
    restore,
    ambiguous = false,
    sureIf,
    lossOf,
    isSearchResult,
  } = prefix;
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
        ambiguous: ambiguous && !(source && sureIf?.test(match[source])),
        isSearchResult,
        sequence: sequence && Number(match[sequence]),
        loss: lossOf?.(text),
      };
    },
    writerOf: (name): Writer => writer?.exec(name)?.groups ?? {},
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
    writerOf: (): Writer => ({}),
  };
  return wrapper;
}
