// The `opensearch://` input: one source, whose lines come in order of time from all the pods that it stands for.
//   address, mapping, scope   which documents, and which of their fields
//   plan                      the range, less the writers and lines that the query has no use for
//   pages, near, follow       the documents, by whole milliseconds
//   lines, order              their lines, as they were written
import { UserError } from "../../util/errors.ts";
import { plural } from "../../util/units.ts";
import { utcText } from "../engine/range.ts";
import { sizeNotice } from "../engine/size.ts";
import type { Context, OpenedInput, SourceDraft } from "../opener.ts";
import { type Address, parseAddress } from "./address.ts";
import { every, hasAny, none } from "./clauses.ts";
import { Client } from "./client.ts";
import { type Extent, extentOf } from "./counts.ts";
import { Server } from "./http.ts";
import { readMapping } from "./mapping.ts";
import { planFetch } from "./plan.ts";
import { readPlan } from "./read.ts";
import { type IndexScope, openScope } from "./scope.ts";
import { summarise } from "./summary.ts";
import { bucketsOf, countsBy } from "./writers.ts";

const PODS_SHOWN = 5;
/** Whatever comes to an index that is empty is new, however it is dated. */
const NO_LINES: Extent = { start: 0, end: 0, bytesPerDocument: 1 };

async function nothingFound({ client, mapping }: IndexScope, { name, globs }: Address): Promise<UserError> {
  const { total, aggregations } = await client.search({ size: 0, aggs: countsBy(mapping, "pod", PODS_SHOWN) });
  if (total === 0) return new UserError(`${name} is empty: add --follow to wait for its first lines`);
  const picked = Object.entries(globs).map(([role, values]) => `${role}=${values.join()}`);
  const what = picked.length > 0 ? `for ${picked.join(" and ")}` : "of the control plane's pods";
  const pods = bucketsOf(aggregations, "pod").map(({ key }) => key);
  const advice = pods.length > 0 ? `: ?pod=GLOB picks others, such as ${pods.join(", ")}` : "";
  return new UserError(`${name} has no lines ${what}${advice}`);
}

/** Indices that keep their time in another field would be left out in silence. */
async function untimedLoss({ client, mapping, filter }: IndexScope): Promise<string[]> {
  const count = mapping.isTimePartial ? await client.count(every(filter, none(hasAny([mapping.time])))) : 0;
  const left = `${client.name}: left out ${plural(count, "line")} with no ${mapping.time}`;
  return count > 0 ? [`${left}: give the indices of each shipper as an input of their own`] : [];
}

export async function openIndex(spec: string, context: Context): Promise<OpenedInput> {
  const { notes, losses, signal } = context;
  const address = parseAddress(spec);
  const { name } = address;
  const client = new Client(await Server.connect(address, context), address, { signal });
  const [scope, found] = await openScope(client, address, await readMapping(client, address), extentOf);
  if (!(found || context.follow)) throw await nothingFound(scope, address);
  const [plan, untimed] = await Promise.all([planFetch(scope, found ?? NO_LINES, context), untimedLoss(scope)]);
  const { asked, range, writers, count, needle } = plan;
  losses.push(...untimed);
  if (found && writers.count === 0 && !context.wanted?.part?.range) {
    notes.push(`${name} has no lines in that range: they run from ${utcText(found.start)} to ${utcText(found.end)}`);
  }
  if (writers.hasClusters) notes.push(`${name} holds several clusters, which are read as one: ?cluster=NAME picks one`);
  const notice = !needle && sizeNotice(name, { lines: count });
  if (notice) notes.push(notice);

  const progress = { read: 0, total: count };
  const draft: SourceDraft = {
    naming: [address.index, name, spec],
    progress,
    span: found && { start: found.start, end: found.end },
    isInTimeOrder: true,
    overview: found && { range: asked, fetched: range, summarise: (request) => summarise(scope, asked, request) },
    read: (reading) => readPlan(plan, progress, reading),
  };
  return { drafts: [draft] };
}
