import { Box } from "ink";
import type { ReactElement } from "react";
import { helpLines } from "../model/help.ts";
import { SMALLEST } from "../model/layout.ts";
import type { Scene } from "../model/scene.ts";
import { span } from "../text/line.ts";
import { wrap } from "../text/wrap.ts";
import { Detail } from "./detail.tsx";
import { EventList } from "./event-list.tsx";
import { Hints } from "./hints.tsx";
import { Panes } from "./panes.tsx";
import { QueryLine } from "./query-line.tsx";
import { Rows } from "./rows.tsx";
import { TableView } from "./table.tsx";
import { Border, Tabs } from "./tabs.tsx";
import { Timeline } from "./timeline.tsx";
import { Title } from "./title.tsx";

function Body({ scene }: { scene: Scene }): ReactElement {
  const { layout, state, table } = scene;
  if (state.helpTop !== undefined) {
    const lines = helpLines(layout.columns, scene.results.store).slice(state.helpTop);
    return <Rows lines={lines} width={layout.columns} height={layout.bodyRows} />;
  }
  return (
    <Box>
      {layout.paneColumns > 0 && <Panes scene={scene} />}
      <Box flexDirection="column">
        {table ? <TableView scene={scene} table={table} /> : <EventList scene={scene} />}
        <Detail scene={scene} />
      </Box>
    </Box>
  );
}

export function App({ scene }: { scene: Scene }): ReactElement {
  const { columns, rows } = scene.layout;
  if (columns < SMALLEST.columns || rows < SMALLEST.rows) {
    const plea = `kaplore needs ${SMALLEST.columns}×${SMALLEST.rows}. Enlarge the window, or press q.`;
    return <Rows lines={wrap([span(plea)], columns)} width={columns} />;
  }
  return (
    <Box flexDirection="column" width={columns}>
      <Title scene={scene} />
      <Timeline scene={scene} />
      <Tabs scene={scene} />
      <Border scene={scene} joint="┬" />
      <Body scene={scene} />
      <Border scene={scene} joint="┴" />
      <QueryLine scene={scene} />
      <Hints scene={scene} />
    </Box>
  );
}
