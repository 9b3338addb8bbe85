import { Cluster } from "./cluster.ts";
import type { Entry } from "./entry.ts";
import { namingSites, requestLine, routineSites } from "./routine.ts";
import * as scenes from "./scenes.ts";

const LOG_STARTS_AT = Date.parse("2026-03-02T09:00:00Z") * 1000;
const FIRST_STALL = { at: LOG_STARTS_AT + 5e6, lengthMs: 4000 };

/** Every log opens with one stall, so that at any size a query can name a moment with requests in flight. */
export const DURING_FIRST_STALL = "2026-03-02T09:00:07";

type Recipe = {
  repeatsNames: boolean;
  freshAddresses?: boolean;
  weights: ReadonlyArray<[weight: number, scene: scenes.Scene]>;
};

const routine = scenes.oneOf(routineSites);
const request = scenes.oneOf([requestLine]);

const MIXES = {
  mixed: {
    repeatsNames: true,
    weights: [
      [75_000, routine],
      [15_000, request],
      [1000, scenes.failingWebhook],
      [600, scenes.etcdStall],
      [300, scenes.missingApiService],
      [200, scenes.slowWebhook],
      [200, scenes.timeout],
      [1, scenes.restart],
    ],
  },
  // As real clusters in trouble log: a tenth of the events are traces, and a fifth are warnings and errors.
  troubled: {
    repeatsNames: true,
    freshAddresses: true,
    weights: [
      [6800, routine],
      [260, scenes.failingWebhook],
      [130, scenes.missingApiService],
      [120, scenes.etcdStall],
      [60, scenes.timeout],
      [40, scenes.slowWebhook],
    ],
  },
  flood: { repeatsNames: true, weights: [[1, scenes.noLeader]] },
  traces: {
    repeatsNames: true,
    weights: [
      [3, scenes.etcdStall],
      [1, scenes.slowWebhook],
    ],
  },
  requests: {
    repeatsNames: true,
    weights: [
      [970, request],
      [29, routine],
      [1, scenes.etcdStall],
    ],
  },
  unique: {
    repeatsNames: false,
    weights: [
      [900, scenes.oneOf(namingSites)],
      [95, request],
      [5, scenes.etcdStall],
    ],
  },
} satisfies Record<string, Recipe>;

export type Mix = keyof typeof MIXES;

/** The endless log of one server, in order of time. */
export function* entries(mix: Mix, seed: number): Generator<Entry, never> {
  const { repeatsNames, freshAddresses, weights }: Recipe = MIXES[mix];
  const cluster = new Cluster(seed, repeatsNames, freshAddresses);
  const deck = weights.flatMap(([weight, scene]) => Array<scenes.Scene>(weight).fill(scene));
  let scene = [
    ...scenes.start(cluster, LOG_STARTS_AT),
    ...scenes.stallOf(cluster, FIRST_STALL.at, FIRST_STALL.lengthMs),
  ];
  for (;;) {
    yield* scene;
    scene = cluster.pick(deck)(cluster, scene[scene.length - 1].at);
  }
}
