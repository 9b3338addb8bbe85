import type { ReactElement } from "react";
import type { Highlight } from "../../query/highlights.ts";
import { formatCount } from "../../util/units.ts";
import { percent } from "../draw/summary.ts";
import { isAuditLog } from "../model/record-counts.ts";
import type { Scene } from "../model/scene.ts";
import type { Editor } from "../state/editor.ts";
import type { Prompt } from "../state/state.ts";
import { clip, gap, highlight, joined, type Line, slice, span, spread, widthOf } from "../text/line.ts";
import { AMBER, BOLD, CYAN, DIM, RED, REVERSE, UNDERLINE } from "../text/style.ts";
import { Rows } from "./rows.tsx";

const LEADS: Record<Prompt["kind"], string> = {
  query: "/",
  narrow: "Find a value:",
  time: "Go to:",
  save: "Save to:",
  mark: "Mark, with a note:",
  note: "Note:",
  grouping: "Group by:",
  pane: "Add or remove the pane:",
};

/** The text with its caret, scrolled so that the caret shows. */
function editorLine({ text, caret }: Editor, fault: Highlight[], width: number): Line {
  const [under = " "] = text.slice(caret);
  const line = highlight(
    highlight([span(`${text} `)], fault, RED | UNDERLINE),
    [[caret, caret + under.length]],
    REVERSE,
  );
  const excess = widthOf([span(text.slice(0, caret) + under)]) + 1 - width;
  return excess > 0 ? [span("…", DIM), ...slice(line, excess + 1)] : line;
}

/** Corrections give way to the figures after them. */
function figuresOf(scene: Scene, width: number): Line {
  const { matches, query, store } = scene.results;
  const table = scene.state.helpTop === undefined ? scene.table : undefined;
  const corrections = matches.corrections.map(({ typed, found }) => [span(`${typed} → ${found.join(", ")}`, AMBER)]);
  const progress =
    query && !matches.settled && store.loaded ? [span(`searching ${percent(matches.progress)}`, CYAN)] : [];
  const position = table?.length
    ? [span(`row ${formatCount(scene.tableIndex + 1)}/${formatCount(table.length)}`, DIM)]
    : [];
  const count = query
    ? [span(formatCount(matches.count), BOLD), span(` of ${formatCount(store.eventCount)}`, DIM)]
    : [];
  const context = scene.state.context && !table ? [span("in context", CYAN)] : [];
  const folded = scene.state.folding && !table ? [span("repeats folded", CYAN)] : [];
  const figures = joined([progress, position, folded, context, count]);
  return joined([clip(joined(corrections), width - widthOf(figures) - " · ".length), figures]);
}

export function QueryLine({ scene }: { scene: Scene }): ReactElement {
  const { prompt, query } = scene.state;
  const { queryError } = scene.results;
  const width = scene.layout.columns - 2;
  const right = figuresOf(scene, Math.floor(width * 0.6));
  const lead = [span(LEADS[prompt?.kind ?? "query"], CYAN | BOLD), gap(1)];
  const fault: Highlight[] = queryError && prompt?.kind === "query" ? [[queryError.start, queryError.end]] : [];
  const example = isAuditLog(scene.results.records) ? "is:write code>=400" : "ns:shop took>1s";
  const resting = query ? [span(query, BOLD)] : [span(`search, or filter: ${example}`, DIM)];
  const text = prompt ? editorLine(prompt.editor, fault, width - widthOf(lead) - widthOf(right) - 1) : resting;
  return <Rows lines={[[gap(1), ...spread([...lead, ...text], right, width)]]} width={scene.layout.columns} />;
}
