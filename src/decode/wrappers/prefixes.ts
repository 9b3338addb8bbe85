// Wrappers that put text before each line. They stack, so each needs to describe only its own part.
import type { Writer } from "../origin.ts";
import { before, ISO, type Prefix } from "./prefix.ts";
import { SYSLOG_PREFIXES } from "./syslog.ts";

const NAME = "[a-z0-9][a-z0-9.-]{0,252}";
const POD = `(?=[a-z0-9.]{1,63}-)${NAME}`;

/** Finds one of Loki's labels, wherever it stands among the others. */
const label = (part: keyof Writer, names: string = part): string =>
  String.raw`(?=.*?\b(?:${names})="(?<${part}>[^"]*)"|)`;

const WHOLE = /(?<name>.*)/;
const STERN = /(?<pod>\S+) (?<container>\S+)$/;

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
  ...SYSLOG_PREFIXES,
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
    name: "Markdown's backticks round each line",
    pattern: /^`(?=.)/,
    restore: (text) => text.replace(/`$/, ""),
    ambiguous: true,
    sample: "`",
  },
  {
    name: "grep -n and cat -n",
    pattern: /^(?:\d{1,10}[:-](?!\d\d[-:])| {0,5}\d{1,10}\t)/,
    ambiguous: true,
    sample: "212:",
  },
];
