// Apart from top.ts, so that reading the command line does not load the analysis.

/** `time` is the total that a group's requests took. */
export const TOP_ORDERS = ["count", "errors", "p50", "p99", "max", "peak", "time"] as const;
export type TopOrder = (typeof TOP_ORDERS)[number];
