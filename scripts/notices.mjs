// The licence notices of the libraries that are bundled into dist/.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

/** Licences that ask for no more than a notice. */
const PERMITTED = ["MIT", "ISC", "BSD-2-Clause", "BSD-3-Clause", "Apache-2.0", "0BSD", "CC0-1.0", "BlueOak-1.0.0"];

/** The copyright lines of MIT libraries whose packages hold no licence file, from the heads of their sources. */
const COPYRIGHTS = { "yoga-layout": "Copyright (c) Meta Platforms, Inc. and affiliates." };

const PACKAGE_FOLDER = /^[^\0]*[\\/]node_modules[\\/](?:@[^\\/]+[\\/])?[^\\/]+/;

function noticeOf(folder) {
  const { name, version, license = "no licence" } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const choices = String(license).replace(/[()]/g, "").split(" OR ");
  if (!choices.some((choice) => PERMITTED.includes(choice)))
    throw new Error(`${name} has ${license}: it cannot be bundled`);
  const files = readdirSync(folder).filter((file) => /^(?:licen[cs]e|copying|notice)/i.test(file));
  const texts = files.sort().map((file) => readFileSync(join(folder, file), "utf8").trim());
  if (texts.length === 0) {
    if (!COPYRIGHTS[name]) throw new Error(`${name} has no licence file: give its copyright in scripts/notices.mjs`);
    const mit = readFileSync(new URL("../LICENSE", import.meta.url), "utf8");
    texts.push(mit.replace(/^Copyright .*/m, COPYRIGHTS[name]).trim());
  }
  return `== ${name} ${version} (${license})\n\n${texts.join("\n\n")}\n`;
}

/** Throws if one of these modules comes from a library that may not be bundled, or has no notice. */
export function noticesFor(modulePaths) {
  const folders = new Set(modulePaths.flatMap((path) => PACKAGE_FOLDER.exec(path) ?? []));
  const notices = new Set([...folders].map(noticeOf).sort());
  return ["kaplore's dist/ holds these libraries, each under its own licence.\n", ...notices].join("\n");
}
