// Writes a clean log again in each form that people save one in.

export type Form = (lines: string[]) => string;

const START = Date.UTC(2026, 0, 1);
const POD = "kube-apiserver-cp1";

/** Lines of one record share its time, as when one write is collected, and a collector never steps back. */
function timed(lines: string[]) {
  let ms = START;
  return lines.map((line) => {
    const header = /^[IWEF](\d\d)(\d\d) (\d\d:\d\d:\d\d\.\d{3})/.exec(line);
    if (header) ms = Math.max(ms, Date.parse(`2026-${header[1]}-${header[2]}T${header[3]}Z`));
    return { line, ms, iso: new Date(ms).toISOString(), nano: new Date(ms).toISOString().replace("Z", "000000Z") };
  });
}

type Timed = ReturnType<typeof timed>[number];

const file = (lines: string[]) => `${lines.join("\n")}\n`;
const each = (wrap: (line: Timed) => string) => (lines: string[]) => file(timed(lines).map(wrap));
const json = (wrap: (line: Timed) => object) => each((line) => JSON.stringify(wrap(line)));
const stacked = (outer: Form, inner: Form) => (lines: string[]) => outer(inner(lines).slice(0, -1).split("\n"));
const pieces = (line: string) => line.match(/.{1,40}/gsu) ?? [""];
const syslogTime = (ms: number) => new Date(ms).toUTCString().replace(/^\w+, (\d+) (\w+) \d+ (\S+).*/, "$2 $1 $3");
const escaped = (text: string) =>
  text.replace(/[<>\u0080-\uffff]/g, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`);
const cell = (text: string) => `"${text.replaceAll('"', '""')}"`;
const cloudWatch = ({ line, ms }: Timed) => ({ logStreamName: POD, timestamp: ms, message: line });

const timestamps = each(({ line, nano }) => `${nano} ${line}`);
const prefix = each(({ line }) => `[pod/${POD}/kube-apiserver] ${line}`);
const cri = each(({ line, nano }) =>
  pieces(line)
    .map((piece, index, all) => `${nano} stderr ${index < all.length - 1 ? "P" : "F"} ${piece}`)
    .join("\n"),
);
const crlf: Form = (lines) => file(lines).replaceAll("\n", "\r\n");

export const collapse = (text: string) => text.replace(/[ \t\n]+/g, " ").trim();

export const FORMS: Record<string, Form> = {
  plain: file,
  CRLF: crlf,
  "CR alone": (lines) => file(lines).replaceAll("\n", "\r"),
  "no last newline": (lines) => lines.join("\n"),
  "double spacing": (lines) => file(lines).replaceAll("\n", "\n\n"),
  colours: each(({ line }) => `\x1b[32m${line}\x1b[0m`),
  "no-break spaces in headers": each(
    ({ line, nano }) => `${nano} ${line.replace(/^[IWEF]\d{4} [^\]]*/, (header) => header.replaceAll(" ", "\u00a0"))}`,
  ),
  indented: each(({ line }) => `    ${line}`),
  bulleted: each(({ line }) => `  - ${line}`),
  "in backticks": each(({ line }) => `\`${line}\``),
  "quoted in a mail": each(({ line }) => `> ${line}`),
  timestamps,
  "timestamps with CRLF": stacked(crlf, timestamps),
  "prefix and timestamps": stacked(prefix, timestamps),
  "CRI with fragments": cri,
  "fluent-bit round CRI": stacked(
    json(({ line }) => ({ log: line, kubernetes: { pod_name: POD } })),
    cri,
  ),
  Docker: each(({ line, nano }) =>
    pieces(`${line}\n`)
      .map((log) => escaped(JSON.stringify({ log, stream: "stderr", time: nano })))
      .join("\n"),
  ),
  "Docker, whole lines": each(({ line, iso }) =>
    escaped(JSON.stringify({ log: `${line}\n`, stream: "stderr", time: iso })),
  ),
  CRI: each(({ line, iso }) => `${iso} stderr F ${line}`),
  stern: each(({ line }) => `\x1b[32m${POD}\x1b[0m kube-apiserver ${line}`),
  "stern with namespace and time": each(({ line, iso }) => `kube-system ${POD} kube-apiserver ${iso} ${line}`),
  journalctl: each(({ line, ms }) => `${syslogTime(ms)} cp1 k3s[812]: ${line.replace(/^\t/, "        ")}`),
  rsyslog: each(({ line, iso }) => `${iso} cp1 k3s[812]: ${line.replaceAll("\t", "#011")}`),
  "journalctl JSON": json(({ line, ms }) => ({ MESSAGE: [...Buffer.from(line)], __REALTIME_TIMESTAMP: `${ms}000` })),
  "cluster-info dump": (lines) =>
    file([
      `==== START logs for container kube-apiserver of pod kube-system/${POD} ====`,
      ...lines,
      `==== END logs for container kube-apiserver of pod kube-system/${POD} ====`,
    ]),
  "CloudWatch, pretty": (lines) => JSON.stringify({ events: timed(lines).map(cloudWatch), next: "f/1" }, null, 4),
  "CloudWatch, one line": (lines) => JSON.stringify({ events: timed(lines).map(cloudWatch) }),
  "CloudWatch, sorted newest first": (lines) =>
    JSON.stringify(
      timed(lines)
        .sort((a, b) => b.ms - a.ms)
        .map(cloudWatch),
    ),
  "Cloud Logging, newest first": (lines) =>
    JSON.stringify(
      timed(lines)
        .map(({ line, iso }) => ({ textPayload: line, timestamp: iso }))
        .reverse(),
      null,
      2,
    ),
  Azure: json(({ line, iso }) => ({ records: [{ time: iso, properties: { log: `${line}\n`, pod: POD } }] })),
  "Loki's API, newest first": (lines) => {
    const values = timed(lines).map(({ line, ms }) => [`${ms}000000`, line]);
    return JSON.stringify({ data: { result: [{ stream: { pod: POD }, values: values.reverse() }] } });
  },
  "logcli JSON, newest first": (lines) =>
    file(
      timed(lines)
        .map(({ line, iso }) => JSON.stringify({ labels: { pod: POD }, line, timestamp: iso }))
        .reverse(),
    ),
  OpenSearch: (lines) => {
    const hits = timed(lines).map(({ line, iso }) => ({ _id: "x", _source: { "@timestamp": iso, log: line } }));
    return JSON.stringify({ took: 3, hits: { total: { value: hits.length }, hits } });
  },
  "CSV, newest first": (lines) =>
    crlf([
      "@timestamp,@message",
      ...timed(lines)
        .map(({ line, iso }) => `${iso.replace("T", " ").slice(0, -1)},${cell(line)}`)
        .reverse(),
    ]),
};
