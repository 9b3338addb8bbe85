// Makes docs/screen.svg from the real command, so that the picture in the README stays true.
import { writeFileSync } from "node:fs";
import { launch } from "../test/support/terminal.ts";
import { DARK, svgOf } from "./screen-svg.ts";

const user = launch(["samples/cluster"], { columns: 140, rows: 44 });
try {
  await user.sees("more: press 4");
  await user.noLongerSees("reading");
  user.presses("5");
  await user.sees("█ cause");
  await user.sees(/row \d+\/\d+\n.*q quit/);
  writeFileSync("docs/screen.svg", svgOf(user.emulator, DARK));
} finally {
  await user.close();
}
