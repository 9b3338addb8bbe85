// `kaplore report`: what went wrong.
import { reportJson, reportPage, type TimelineRow } from "../output/report.ts";
import type { Selection } from "../query/selection.ts";
import { readEvent } from "../store/read-event.ts";
import { readMarks } from "../store/state/marks.ts";
import { examine, statusOf, writeResult } from "./examine.ts";
import type { Options } from "./options.ts";

/** A mark with no note goes by its event's message. */
const markRows = (selection: Selection): TimelineRow[] =>
  readMarks(selection.store)
    .filter(({ ref }) => selection.has(ref))
    .map(({ ref, time, note }) => {
      const { program, host, message } = readEvent(ref).event;
      return { time, program, host, type: "mark", text: note || message.split("\n", 1)[0], finding: null };
    });

/** Gives the exit status. */
export async function report(inputs: string[], options: Options): Promise<number> {
  const { selection, diagnosis } = await examine(inputs, options);
  const { store } = selection;
  const timeline = [...diagnosis.timeline, ...markRows(selection)].sort((a, b) => a.time - b.time);
  const whole = {
    selection,
    diagnosis,
    timeline,
    losses: store.losses,
  };
  await writeResult(
    options,
    () => reportJson(whole),
    () => reportPage(whole),
  );
  return statusOf(diagnosis.findings, options, [store]);
}
