import type { ReactElement } from "react";
import { plural } from "../../util/units.ts";
import type { Scene } from "../model/scene.ts";
import { gap, joinedWithin, rule, span, widthOf } from "../text/line.ts";
import { CURSOR, DIM } from "../text/style.ts";
import { Rows } from "./rows.tsx";

const ROOM_FOR_KEY = 70;

export function Detail({ scene }: { scene: Scene }): ReactElement {
  const { listColumns: width, detailRows: rows } = scene.layout;
  const { caption, lines } = scene.detail;
  const top = scene.detailTop;
  const shown = lines.slice(top, top + rows);
  const hidden = lines.length - shown.length;
  const unfocused =
    hidden > 0 ? [span(`+${plural(hidden, "row")}${width >= ROOM_FOR_KEY ? ": Shift-Tab" : ""}`, DIM)] : [];
  const right =
    scene.state.focus === "detail"
      ? [span(` ${top + 1}–${top + shown.length} of ${lines.length} `, CURSOR)]
      : unfocused;
  const head = rule(joinedWithin(caption, width - widthOf(right) - 7), right, width);
  return <Rows lines={[head, ...shown.map((line) => [gap(1), ...line])]} width={width} height={rows + 1} />;
}
