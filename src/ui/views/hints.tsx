import type { ReactElement } from "react";
import { plural } from "../../util/units.ts";
import { completionsFor } from "../model/completions.ts";
import { headlineOf } from "../model/findings.ts";
import { helpLines } from "../model/help.ts";
import type { Scene } from "../model/scene.ts";
import { hintFor, labelOf } from "../state/keymap.ts";
import { isExpanded, isPane, type Prompt } from "../state/state.ts";
import { gap, joined, joinedWithin, type Line, span, spread, widthOf } from "../text/line.ts";
import { BOLD, CURSOR, CYAN, DIM, GREEN, RED } from "../text/style.ts";
import { Rows } from "./rows.tsx";

const SPACING = gap(2);

const hint = (key: string, text: string): Line => [span(key, CYAN), span(` ${text}`, DIM)];

const PROMPT_HINTS: Record<Prompt["kind"], Line[]> = {
  query: [hint("Enter", "keep"), hint("Esc", "undo"), hint("Tab", "complete"), hint("↑", "earlier queries")],
  narrow: [hint("↑ ↓", "choose"), hint("Enter", "keep"), hint("Esc", "undo")],
  time: [hint("Enter", "go"), hint("Esc", "cancel"), [span("04:19, 2026-02-26 04:19:30, or 10m before the end", DIM)]],
  save: [hint("Enter", "save"), hint("Esc", "cancel"), [span("a new file; JSON Lines if it ends in .jsonl", DIM)]],
  mark: [hint("Enter", "mark"), hint("Esc", "cancel"), [span("the note may be empty", DIM)]],
  note: [hint("Enter", "save"), hint("Ctrl-x", "remove the mark"), hint("Esc", "cancel")],
  grouping: [hint("Enter", "group"), hint("Esc", "cancel"), [span("fields, keys or an interval: user,verb 1m", DIM)]],
  pane: [hint("Enter", "add or remove"), hint("Esc", "cancel")],
};

function promptLine({ results }: Scene, prompt: Prompt, width: number): Line {
  const { options } = prompt.completing ?? completionsFor(results, prompt);
  const chosen = prompt.completing?.index ?? -1;
  const offered = options.map((option, index) => [span(option, index === chosen ? CURSOR : DIM)]);
  if (offered.length > 0)
    return joinedWithin([[span("Tab", CYAN)], ...offered.slice(Math.max(0, chosen - 1))], width, SPACING);
  if (prompt.kind === "query" && results.queryError) return [span(results.queryError.message, RED)];
  return joinedWithin(PROMPT_HINTS[prompt.kind], width, SPACING);
}

/** The keys most worth knowing here, in that order. */
function usefulKeys(scene: Scene): string[] {
  const { state, table, event } = scene;
  if (isPane(state.focus)) return [" ", "x", "/", "tab", "P"];
  if (state.focus === "detail") return ["tab", "y"];
  if (table?.survey) return ["+", "@"];
  const request = event && scene.results.read(event).event.request;
  const onRequest = [
    ...(request?.name ? ["h"] : []),
    ...(event && (request || scene.results.durationOf(event)) ? ["i"] : []),
    ...(request?.auditId ? ["a"] : []),
  ];
  // While there is no query, the line above says what / does.
  const search = state.query ? ["/"] : [];
  if (table)
    return [
      "enter",
      "b",
      "o",
      ...(scene.tableRow?.query ? ["x"] : []),
      ...onRequest,
      "B",
      ...(table.picture ? ["+"] : []),
      ...search,
      "y",
    ];
  const panes = scene.layout.paneColumns > 0 ? ["tab"] : [];
  const headline = state.query === "" && headlineOf(scene.results.diagnosis.value, scene.isLive) ? ["!"] : [];
  const marks = scene.results.markList.length > 0 ? ["'", "m"] : ["m"];
  const context = state.query ? ["c"] : [];
  return [
    ...search,
    ...headline,
    // A flood is the first trouble with a live log.
    ...(scene.isLive && !state.folding ? ["r"] : []),
    ...panes,
    "enter",
    ...context,
    ...onRequest,
    "e",
    "r",
    ...marks,
    "z",
    "+",
    "s",
    "f",
    "y",
  ];
}

/** Enter does one of three things to an event. */
function enterHint(scene: Scene): string | undefined {
  if (!scene.event) return undefined;
  if (!scene.results.read(scene.event).event.trace) return "read";
  return isExpanded(scene.state, scene.event) ? "fold" : "expand";
}

function keysLine(scene: Scene, width: number): Line {
  const { state } = scene;
  if (state.helpTop !== undefined) {
    const below = helpLines(scene.layout.columns, scene.results.store).length - state.helpTop - scene.layout.bodyRows;
    return joined([hint("Esc", "close"), below > 0 ? hint("↓", plural(below, "more row")) : []], SPACING);
  }
  const hints = (keys: string[]): Line[] =>
    [...new Set(keys)].flatMap((key) => {
      const text = key === "enter" && !scene.table ? enterHint(scene) : hintFor(key, state);
      return text ? [hint(labelOf(key), text)] : [];
    });
  const canGoBack = state.focus !== "list" || state.context || state.visits.length > 0;
  const first = [
    ...(scene.table?.survey ? [hint("Enter", "fetch"), hint("← →", "time"), hint("↑ ↓", "server")] : []),
    ...(scene.isLive && !state.tailing && !scene.table ? [hint("G", "resume")] : []),
    ...(canGoBack ? [hint("Esc", "back")] : state.query ? [hint("Esc", "clear")] : []),
  ];
  const always = joined(hints(["?", "q"]), SPACING);
  return spread(
    joinedWithin([...first, ...hints(usefulKeys(scene))], width - widthOf(always) - 2, SPACING),
    always,
    width,
  );
}

function footLine(scene: Scene, width: number): Line {
  const { message, prompt } = scene.state;
  const error = scene.results.matches.error ?? scene.table?.analysis.error;
  if (message) return [span(message.text, (message.failed ? RED : GREEN) | BOLD)];
  if (error) return [span(error.message, RED | BOLD)];
  return prompt ? promptLine(scene, prompt, width) : keysLine(scene, width);
}

export function Hints({ scene }: { scene: Scene }): ReactElement {
  const { columns } = scene.layout;
  return <Rows lines={[[gap(1), ...footLine(scene, columns - 2)]]} width={columns} />;
}
