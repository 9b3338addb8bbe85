// What kaplore accepts. Each is set well above what real logs reach; docs/formats.md lists them.

export const MAX_EVENT_BYTES = 16 * 2 ** 20;
export const MAX_TRACE_DEPTH = 64;
/** Past this many sources inside one wrapper, the oldest is ended. It is taken for a new one if it writes again. */
export const MAX_SOURCES = 4096;

/** About how much text makes one segment: enough to be worth a job, and little enough to stay in cache. */
export const BLOCK_BYTES = 960 * 1024;
/** A longer line may be a whole log, so the decoder judges it part by part. It is longer than the decoder's slices. */
export const LONG_LINE_BYTES = 60 * 1024;

/** After this many lines from other sources, an event that looks whole is taken to be. */
export const PATIENCE_LINES = 1000;
/** And after this many, even one that does not, or that is still waiting for its source's first header. */
export const GIVE_UP_LINES = 20_000;
