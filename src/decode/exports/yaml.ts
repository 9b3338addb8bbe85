// API objects as YAML, as must-gather and `kubectl -o yaml` write them. A list may be any size, so it is cut into its
// items by their indentation, and those are parsed one at a time.
import { parse } from "yaml";
import { fromLatin1, toLatin1 } from "../../util/latin1.ts";
import { oneLine, parseJson } from "../json.ts";
import { MAX_EVENT_BYTES } from "../limits.ts";
import { type ExportReader, type ExportSink, passAsText } from "./export.ts";
import { evidenceIn } from "./listing.ts";

const LINE_OF_YAML = /^(?:[ \n]|- |[a-zA-Z]{1,40}:[ \n])/;
/** Parsing is slow, and an item without one of these keys gives no evidence. */
const MAY_BE_EVIDENCE = /(?:involvedObject|regarding|terminated|waiting):/;

/** Nothing, if the text is not YAML. Strings are UTF-8 read as Latin-1, in the text and in the result. */
function parseYaml(text: string): unknown {
  try {
    return parseJson(toLatin1(oneLine(parse(fromLatin1(text), { logLevel: "error" }))));
  } catch {
    return undefined;
  }
}

export class YamlReader implements ExportReader {
  /** The item that is being read or, until a list is found, the whole document. */
  private kept = "";
  private keptLine = 0;
  private part: "document" | "items" | "rest" = "document";
  private atLineStart = true;

  constructor(private readonly sink: ExportSink) {}

  read(text: string, line: number): string | undefined {
    const isNewLine = this.atLineStart;
    this.atLineStart = text.endsWith("\n");
    if (text === "---\n") this.end();
    else if (this.kept.length > MAX_EVENT_BYTES || (isNewLine && !LINE_OF_YAML.test(text))) {
      this.end();
      return text;
    } else if (isNewLine && /^items:/.test(text)) {
      this.kept = "";
      this.part = "items";
      return undefined;
    } else if (isNewLine && this.part === "items" && !/^[ \n]/.test(text)) {
      this.passItem();
      if (text[0] !== "-") this.part = "rest";
    }
    if (this.kept === "") this.keptLine = line;
    if (this.part !== "rest") this.kept += text;
    return undefined;
  }

  flush(): void {}

  end(): void {
    if (this.part === "items") this.passItem();
    else if (this.kept !== "") this.pass(parseYaml(this.kept), false);
    this.part = "document";
  }

  private passItem(): void {
    if (MAY_BE_EVIDENCE.test(this.kept)) this.pass([parseYaml(this.kept)].flat()[0], true);
    this.kept = "";
  }

  private pass(object: unknown, isListed: boolean): void {
    const evidence = evidenceIn(object, isListed);
    if (evidence) for (const layer of evidence) this.sink.layer(layer, this.keptLine, true);
    else passAsText(this.sink, this.kept, this.keptLine);
    this.kept = "";
  }
}
