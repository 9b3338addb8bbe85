// The actions of which many outcomes are made.

import type { Direction, EventRef } from "../../store/order.ts";
import { lastOf, returnRow } from "../model/listing.ts";
import { holds } from "../model/runs.ts";
import type { Scene } from "../model/scene.ts";
import type { Action } from "../state/actions.ts";

export const say = (text: string, failed = false): Action[] => [{ type: "say", message: { text, failed } }];

export const pause = (scene: Scene): Action => ({ type: "pause", newest: lastOf(scene.results.everything) });

/** What led up to an event is the context most wanted, so it gets a third of the list. */
export const contextRow = (scene: Scene): number => Math.floor(scene.rows / 3);

/** The list stays put if the event is already on screen. */
export function goTo(scene: Scene, cursor: EventRef, direction: Direction): Action[] {
  const item = scene.listing.items.find((each) => holds(each, cursor));
  const isWhole = item && item.row >= 0 && item.row + item.height <= scene.rows;
  return [pause(scene), { type: "placeCursor", cursor, row: isWhole ? item.row : returnRow(scene.rows, direction) }];
}

export const visit = (scene: Scene, query: string, cursor?: EventRef, isEvidence = false): Action[] => [
  pause(scene),
  { type: "visit", to: { view: "events", query, cursor, cursorRow: contextRow(scene) }, isEvidence },
];
