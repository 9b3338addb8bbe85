// Makes docs/screen.svg from the real command, so that the picture in the README stays true.
import { writeFileSync } from "node:fs";
import { launch } from "../test/support/terminal.ts";
import { DARK, svgOf } from "./screen-svg.ts";

const user = launch(["samples/incident.log"], { columns: 150, rows: 40 });
try {
  await user.sees("more: press 4");
  await user.noLongerSees("reading");
  user.types("@15:32:01.988\r");
  user.presses("enter");
  await user.sees("← slowest");
  writeFileSync("docs/screen.svg", svgOf(user.emulator, DARK));
} finally {
  await user.close();
}
