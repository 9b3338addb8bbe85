// The prefixes of journalctl and syslog: a time, a host and a tag, of which a form may lack the first two.
import { before, ISO, type Prefix } from "./prefix.ts";

const SYSLOG_TIME = String.raw`[^\s\d]{3,9} [ \d]?\d \d\d:\d\d:\d\d(?:\.\d{1,9})?`;
const HOST = String.raw`[\w.-]{1,253}`;
const UNIT = String.raw`(?!Trace\[)[\w.@/()-]{1,200}`;
const PID = String.raw`\[\d{1,10}\]`;
/** `kubelet[812]`, or `kernel`. Other tags without a process id look like any word before a colon. */
const SURE_TAG = `(?:${UNIT}${PID}|kernel)`;
const ANY_TAG = `(?:${HOST} )?${UNIT}(?:${PID})?`;
const STRUCTURED_DATA = String.raw`(?:\[(?:[^\]\\]|\\.){1,9999}\]){1,32}`;

export const hasOctalEscapes = (text: string): boolean => text.includes("#01");

/** journalctl prints a tab as eight spaces. */
export const withTabs = (text: string): string =>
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
  indents: true,
} as const;
/** For the forms that only journalctl writes. */
const JOURNAL = { ...SYSLOG, restore: withTabs };
const SURE_IF_TAGGED = { ambiguous: true, sureIf: /\]$|(?:^| )kernel$/ } as const;

export const SYSLOG_PREFIXES: readonly Prefix[] = [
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
];
