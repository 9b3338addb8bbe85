// Carries out a plan: the history, and then whatever comes.
import { setTimeout as sleep } from "node:timers/promises";
import { SECOND } from "../../util/time.ts";
import { plural } from "../../util/units.ts";
import type { SourceDraft } from "../opener.ts";
import type { Arrival, Source } from "../source.ts";
import { between, some } from "./clauses.ts";
import { LateLines } from "./follow.ts";
import { envelopes, lineReader } from "./lines.ts";
import { type Batch, batchesNear } from "./near.ts";
import { parsedDocuments } from "./needle.ts";
import { lineSorter } from "./order.ts";
import { countedPages, timeOf } from "./pages.ts";
import type { FetchPlan } from "./plan.ts";
import type { IndexScope } from "./scope.ts";

const POLL_MS = SECOND;
const UNKNOWN_ORDER =
  "the order of lines within a millisecond cannot be known, so the steps of a trace may be out of order: " +
  "have the shipper keep an offset, or name one with ?order-field=NAME";

type Reading = Parameters<SourceDraft["read"]>[0];
type FetchProgress = NonNullable<Source["progress"]>;

async function* history(
  scope: IndexScope,
  plan: FetchPlan,
  progress: FetchProgress,
  late?: LateLines,
): AsyncGenerator<Batch> {
  const { range, count, needle } = plan;
  if (needle) {
    const recent = late ? [between(scope.mapping.time, { start: late.horizon, end: range.end })] : [];
    const also = some(parsedDocuments(scope.mapping), ...recent);
    const found = (): void => {
      progress.read += count / needle.count;
    };
    return yield* batchesNear(scope, range, { needle, also, found });
  }
  for await (const hits of countedPages(scope, range, count)) {
    progress.read += hits.length;
    yield { hits };
  }
}

export async function* readPlan(plan: FetchPlan, progress: FetchProgress, reading: Reading): AsyncGenerator<Arrival> {
  const { signal, interject } = reading;
  const { range, followUntil } = plan;
  let state: "reading" | "live" = "reading";
  let isTroubled = false;
  const client = plan.scope.client.with({
    signal,
    retries: followUntil === undefined ? undefined : Number.POSITIVE_INFINITY,
    waiting({ message }): void {
      isTroubled = true;
      interject({ type: "state", state: "reconnecting", detail: message.replace(client.name, "it") });
    },
  });
  const scope = { ...plan.scope, client };
  const lineOf = lineReader(scope.mapping, plan.writers);
  const inOrder = lineSorter(scope.mapping, () => interject({ type: "note", text: UNKNOWN_ORDER }));

  function* deliver({ hits, stretchOf }: Batch): Generator<Arrival> {
    if (isTroubled) yield { type: "state", state };
    isTroubled = false;
    if (hits.length > 0) yield { type: "bytes", bytes: envelopes(inOrder(hits.map(lineOf)), stretchOf) };
  }

  const late = followUntil === undefined ? undefined : new LateLines(scope, { ...range, end: followUntil }, range.end);
  for await (const { hits, stretchOf } of history(scope, plan, progress, late)) {
    yield* deliver({ hits: late?.unseen(hits) ?? hits, stretchOf });
    if (hits.length > 0) late?.forgetBefore(timeOf(hits[hits.length - 1]));
  }
  if (!late) return;

  state = "live";
  yield { type: "state", state };
  for (;;) {
    for await (const hits of late.poll()) yield* deliver({ hits });
    yield* deliver({ hits: [] });
    const missed = await late.missed();
    if (missed) yield { type: "loss", text: `${plural(missed, "line")} reached the engine too late to be shown` };
    await sleep(POLL_MS, undefined, { signal });
  }
}
