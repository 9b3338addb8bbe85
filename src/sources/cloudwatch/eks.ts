// `eks://CLUSTER[/PROGRAM]`: the control plane's logs of an EKS cluster, from CloudWatch Logs.

import { hintsInOrigin } from "../../kube/log-names.ts";
import { UserError } from "../../util/errors.ts";
import { wildcardTest } from "../../util/matching.ts";
import { DAY, type TimeRange } from "../../util/time.ts";
import { rangeToFetch, utcText } from "../engine/range.ts";
import { sizeNotice } from "../engine/size.ts";
import type { Wanted } from "../engine/wanted.ts";
import type { Context, OpenedInput } from "../opener.ts";
import { type EksAddress, enableCommand, groupNameOf, logOfStream, parseEksAddress, SERVER_LOG } from "./address.ts";
import { LogsApi, NoSuchGroup } from "./api.ts";
import { AwsCredentials } from "./credentials.ts";
import { type EventSearch, isOneSearch, LogGroup, type LogStream, namesOf } from "./group.ts";
import { estimateBytes } from "./history.ts";
import { groupReader } from "./reader.ts";
import { readAwsSetup } from "./setup.ts";

/** A stream whose name tells nothing of its program or host may hold any. */
function mayMatch(stream: string, { programs, hosts }: Wanted): boolean {
  const { program, host } = hintsInOrigin(stream);
  const fits = (value: string | undefined, patterns: string[] | undefined): boolean =>
    !value || !patterns || patterns.some((pattern) => wildcardTest(pattern)(value));
  return fits(program, programs) && fits(host, hosts);
}

/** What suggests that logging has been turned off, or was never on for the API server. */
function noteOnLogging(address: EksAddress, region: string, streams: LogStream[], span: TimeRange): string | undefined {
  if (span.end < Date.now() - DAY) {
    return `its newest line is from ${utcText(span.end)}; if logging is off, turn it on with: ${enableCommand(address, region)}`;
  }
  if (address.log || namesOf(streams).some((name) => logOfStream(name) === SERVER_LOG)) return undefined;
  return `the API server's own log has no recent lines; if it is off, turn it on with: ${enableCommand({ ...address, log: SERVER_LOG }, region)}`;
}

/** Streams are named only where some are left out, so that a search of all does not rest on the listing. */
function searchOf(range: TimeRange, streams: readonly LogStream[], isNarrowed: boolean): EventSearch {
  const begun = streams.filter(({ firstEventTimestamp = 0 }) => firstEventTimestamp <= range.end + DAY);
  return { ...range, streams: isNarrowed ? namesOf(begun) : undefined };
}

const oldestIn = (streams: readonly LogStream[]): number =>
  Math.min(...streams.map(({ firstEventTimestamp = Infinity }) => firstEventTimestamp));

export async function openEks(spec: string, context: Context): Promise<OpenedInput> {
  const { signal, follow, tail, wanted = {}, notes } = context;
  const address = parseEksAddress(spec);
  const { cluster, log, profile } = address;
  const setup = await readAwsSetup(address);
  const { region } = setup;
  const group = new LogGroup(new LogsApi(setup, new AwsCredentials(profile, signal)), groupNameOf(address), { signal });
  const name = `eks://${cluster}${log ? `/${log.name}` : ""}`;

  const isAddressed = (stream: string): boolean => !log || logOfStream(stream) === log;
  const streams = await group.streams(isAddressed).catch((error) => {
    if (!(error instanceof NoSuchGroup)) throw error;
    throw new UserError(
      `${name}: there is no log group ${groupNameOf(address)} in ${region}. If the cluster is in this region and ` +
        `account, its control-plane logging is off; turn it on with: ${enableCommand(address, region)}`,
    );
  });
  const held = await group.spanOf(streams);
  if (!held && !follow) {
    throw new UserError(
      `${name} has no lines in ${region}; if logging is off, turn it on with: ${enableCommand(address, region)}`,
    );
  }
  const span = held ?? { start: Date.now(), end: Date.now() };
  const logging = held ? noteOnLogging(address, region, streams, held) : "waiting for its first lines";
  if (logging) notes.push(`${name}: ${logging}`);

  const range = rangeToFetch(name, span, context);
  const past = { start: range.start, end: Math.min(range.end, span.end) };
  const isWanted = (stream: string): boolean => isAddressed(stream) && mayMatch(stream, wanted);
  const inRange = await group.streams(isWanted, past.start);
  const history = searchOf(past, inRange, Boolean(log ?? wanted.programs ?? wanted.hosts));
  const filled = { ...history, start: Math.max(past.start, oldestIn(inRange)) };
  const readsAll = tail === undefined && wanted.limit === undefined && filled.start <= filled.end;
  const size = readsAll && sizeNotice(name, { bytes: await estimateBytes(group, filled) });
  if (size) notes.push(size);

  const reader = groupReader({ group, history, range, isWanted }, context);
  return { drafts: [{ ...reader, naming: [name, spec], span: held, isInTimeOrder: isOneSearch(history) }] };
}
