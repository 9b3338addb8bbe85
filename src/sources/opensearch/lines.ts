// From the engine's documents to lines that the decoder reads, as it would those of a saved export.
import { type FieldReader, firstField, isScalar, oneLine, scalarText } from "../../decode/json.ts";
import { originOf, type Writer } from "../../decode/origin.ts";
import { SHIPPED } from "../../decode/wrappers/shipped.ts";
import { asText, isObject, type JsonObject } from "../../util/json.ts";
import type { Hit } from "./client.ts";
import type { Mapping } from "./mapping.ts";
import { timeOf } from "./pages.ts";
import { NAME_ROLES, type NameRole } from "./roles.ts";

type WriterNames = Record<NameRole, string>;

export type ShippedLine = {
  hit: Hit;
  text: string;
  /** The stream that it is a line of: the start of its envelope, which says who wrote it. */
  stream: string;
  isPartial: boolean;
};

/** What tells apart writers of the same name: the cluster if there are several, and the namespace of these pods. */
export type Namesakes = { hasClusters: boolean; pods: ReadonlySet<string> };

export const nameReader = ({ names }: Mapping, role: NameRole): FieldReader => firstField(names[role].paths, isScalar);

/** The host of a static pod is the end of its name, so `etcd-cp1@prod` is on `cp1@prod`. */
function writerOf({ cluster, host, namespace, pod, container, unit }: WriterNames, namesakes: Namesakes): Writer {
  const inCluster = namesakes.hasClusters && cluster ? `@${cluster}` : "";
  if (!pod) return { host: host && host + inCluster, unit: unit || container || (host && "log") };
  const name = pod + (namesakes.pods.has(pod) ? `@${namespace}` : "") + inCluster;
  return { pod: name, container: originOf({ pod, container }, "") === pod ? "" : container };
}

const AUDIT_START = '{"kind":"Event"';

export function lineReader(mapping: Mapping, namesakes: Namesakes): (hit: Hit) => ShippedLine {
  const readers = NAME_ROLES.map((role) => nameReader(mapping, role));
  const named = mapping.namedText && firstField([mapping.namedText], (value) => value !== undefined);
  const streams = new Map<string, string>();

  function textIn(source: JsonObject): string {
    const text = named ? named(source) : SHIPPED.read(source);
    // A document that holds no line is shown as it is.
    return typeof text === "string" ? text : oneLine(isObject(text) ? text : source);
  }

  function streamOf(source: JsonObject, text: string): string {
    const values = readers.map((read) => scalarText(read(source)));
    const isAudit = text.startsWith(AUDIT_START);
    const key = `${values.join("\n")}\n${asText(source.stream)}${isAudit}`;
    let stream = streams.get(key);
    if (stream === undefined) {
      const names = Object.fromEntries(NAME_ROLES.map((role, at) => [role, values[at]])) as WriterNames;
      if (isAudit && !names.pod && names.host) names.unit ||= "kube-apiserver";
      const { pod, container, host, unit } = writerOf(names, namesakes);
      const kubernetes = { pod_name: pod, container_name: container };
      const envelope = { kubernetes, _HOSTNAME: host, SYSLOG_IDENTIFIER: unit, stream: asText(source.stream) ?? "" };
      stream = JSON.stringify(envelope).slice(0, -'"}'.length);
      streams.set(key, stream);
    }
    return stream;
  }

  return (hit): ShippedLine => {
    const source = hit._source ?? {};
    const text = textIn(source);
    return { hit, text, stream: streamOf(source, text), isPartial: SHIPPED.isPartial(source) };
  };
}

/** Lines of different `stretches` of one stream are never put into one event, as there is a gap between them. */
export function envelopes(lines: readonly ShippedLine[], stretchOf?: (hit: Hit) => number): Buffer {
  let written = "";
  let [lastTime, stamp] = [Number.NaN, ""];
  for (const [at, { hit, text, stream, isPartial }] of lines.entries()) {
    if (timeOf(hit) !== lastTime) [lastTime, stamp] = [timeOf(hit), new Date(timeOf(hit)).toISOString()];
    const rest = `"@timestamp":"${stamp}","openshift.sequence":${at},${isPartial ? '"_p":"P",' : ""}"log":`;
    written += `${stream}${stretchOf?.(hit) ?? ""}",${rest}${JSON.stringify(text)}}\n`;
  }
  return Buffer.from(written);
}
