// Marking events, and going to the marks and to the headline's evidence.
import { compareEvents, type EventRef, isKept, sameEvent, timeOf } from "../../store/order.ts";
import { headlineOf } from "../model/findings.ts";
import type { Scene } from "../model/scene.ts";
import type { Action } from "../state/actions.ts";
import { contextRow, goTo, pause, say, visit } from "./steps.ts";

export function askForNote(scene: Scene, ref: EventRef): Action[] {
  if (Number.isNaN(timeOf(ref))) return say("Only an event with a time can be marked.");
  const text = scene.results.markList.find((mark) => sameEvent(mark.ref, ref))?.note;
  return [pause(scene), { type: "ask", kind: text === undefined ? "mark" : "note", text, event: ref }];
}

/** After the last comes the first. One that the query hides is shown in context. */
export function nextMark(scene: Scene): Action[] {
  const { markList } = scene.results;
  const from = scene.listing.cursor?.last;
  const mark = markList.find(({ ref }) => from && compareEvents(ref, from) > 0) ?? markList.at(0);
  if (!mark) return say("Nothing is marked. m marks an event.");
  const context: Action = { type: "setContext", context: true, row: contextRow(scene) };
  const arrive = scene.table ? visit(scene, scene.state.query, mark.ref) : goTo(scene, mark.ref, 1);
  return scene.results.matches.has(mark.ref) ? arrive : [...arrive, context];
}

/** The query becomes the finding's, so that `n` goes on through its evidence. */
export function goToHeadline(scene: Scene): Action[] {
  const { results, state, isLive } = scene;
  const finding = headlineOf(results.diagnosis.value, isLive)?.root;
  if (!finding) return say(results.diagnosis.settled ? "Nothing serious was found." : "Still looking for trouble.");
  const example = finding.example && isKept(finding.example) ? finding.example : undefined;
  const isThere = state.view === "events" && state.query === finding.query;
  const arrive = isThere && example ? goTo(scene, example, 1) : visit(scene, finding.query, example, true);
  return [...arrive, { type: "setContext", context: true, row: contextRow(scene) }];
}
