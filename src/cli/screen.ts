// `kaplore` on a terminal.

import { exactly, joinQueries } from "../query/edit.ts";
import type { PartChoice } from "../store/engine-browser.ts";
import type { Store } from "../store/store.ts";
import { DEFAULT_KEEP_BYTES, openStore, queryOf, timeBounds } from "./open.ts";
import type { Options } from "./options.ts";

const AUDIT_COLUMNS = ["user", "verb", "resource", "code"] as const;

const valueOption = (flag: string, value: string | number | undefined): string[] =>
  value === undefined ? [] : [flag, String(value)];

export async function showScreen(inputs: string[], options: Options): Promise<void> {
  // A query that cannot be read is refused before the terminal is taken.
  queryOf(options);
  const isPipe = !inputs.length || inputs.includes("-");
  // A wrong guess costs only time: a log is read again for the columns that it lacks.
  const isAudit = inputs.length > 0 && inputs.every((input) => /audit/i.test(input));
  const open = (follow: boolean, part?: PartChoice): Promise<Store> =>
    openStore(
      inputs,
      { ...options, follow },
      {
        needs: {
          columns: ["severity", "component", "namespace", "traits", "duration", ...(isAudit ? AUDIT_COLUMNS : [])],
          probes: [],
          summary: true,
        },
        keepBytes: options.keep ?? (follow || isPipe ? DEFAULT_KEEP_BYTES : undefined),
      },
      // The parts of several inputs could not be moved about together.
      inputs.length === 1 ? { part: { bytes: options.keep ?? DEFAULT_KEEP_BYTES, ...part } } : undefined,
    );
  // A server can be answering while the screen's code loads. A file is read only afterwards, as its indexing would
  // take turns with every step of the loading, and put off the first frame.
  const loading = import("../ui/explore.ts");
  if (!inputs.every((input) => input.includes("://")) || isPipe) await loading;
  const [{ explore }, store] = await Promise.all([loading, open(Boolean(options.follow))]);
  await explore({
    store,
    query: joinQueries(...(options.query ?? []).map(exactly), ...(options.search ?? []), ...timeBounds(options)),
    following: Boolean(options.follow),
    reopen: isPipe ? undefined : open,
    command: [
      "kaplore",
      ...valueOption("--year", options.year),
      ...valueOption("--tz", options.tz),
      ...valueOption("--kube-context", options.kubeContext),
      ...valueOption("--kubeconfig", options.kubeconfig),
      ...(options.sudo ? ["--sudo"] : []),
      ...inputs.map((input) => (/^-./.test(input) ? `./${input}` : input)),
    ],
  });
}
