import type { Layer } from "../wrappers/layer.ts";

/** Where the reader of an export puts what it finds. */
export type ExportSink = {
  /** `isListed` says that it is a row of a list or a table, which need not be in order of time. */
  layer(layer: Layer, line: number, isListed: boolean): void;
  /** A line that is no wrapped record, to be taken as any other. */
  text(text: string, line: number): void;
};

/** Reads a form in which a line of the file is not a line of the log. */
export type ExportReader = {
  /** Takes a line with its newline, or part of a long one. Gives back what lies past the export's end, if it ends. */
  read(text: string, line: number): string | undefined;
  /** Passes on the whole records that it has gathered. */
  flush(): void;
  /** Passes on everything. */
  end(): void;
};

/** Passes on text that turned out to be no record, line by line. */
export function passAsText(sink: ExportSink, text: string, firstLine: number): void {
  const lines = text.split("\n");
  if (lines.at(-1) === "") lines.pop();
  for (const [index, line] of lines.entries()) sink.text(line, firstLine + index);
}
