// Sends each line of the input where it belongs: to the reader of an export, or to a channel, in order of time.

import type { Output } from "./assembler.ts";
import { Channel } from "./channel.ts";
import { beginsDocument, DocumentReader } from "./exports/document.ts";
import type { ExportReader, ExportSink } from "./exports/export.ts";
import { readTableHeader, TableReader } from "./exports/table.ts";
import { formatAt } from "./header.ts";
import { isBlank } from "./lines.ts";
import { dateOfNotice, findNotice } from "./notices.ts";
import { Order } from "./order.ts";
import type { Writer } from "./origin.ts";
import { isCollapsed, uncollapse } from "./repair/collapsed.ts";
import { findLayer } from "./wrappers/find.ts";
import type { Layer, Wrapper } from "./wrappers/layer.ts";

export class Router {
  readonly order: Order;
  private readonly root: Channel;
  /** The root, or the current section of a bundle. */
  private channel: Channel;
  private reader: ExportReader | undefined;
  /** The last thing read was an export, so another may well follow. */
  private afterExport = false;
  private lastWrapper: Wrapper | undefined;
  /** The line that is collapsed text and is coming in parts. */
  private collapsedLine: number | undefined;

  private readonly sink: ExportSink = {
    layer: (layer, line) => {
      const { channel } = this;
      this.order.add(layer, layer.text.length, () => channel.enter(layer, line, undefined));
    },
    text: (text, line) => this.passOn(text, line),
  };

  constructor(
    output: Output,
    atStart: boolean,
    private readonly hintDate: (date: number) => void,
  ) {
    this.order = new Order(output.note);
    this.root = new Channel(output);
    if (!atStart) this.root.titleLines = 0;
    this.channel = this.root;
  }

  line(text: string, line: number): void {
    if (line === this.collapsedLine) {
      this.collapsedLine = undefined;
      this.channel.acceptLines(uncollapse(text), line, undefined);
      return;
    }
    const rest = this.reader || this.mayBeginExport ? this.readExport(`${text}\n`, line)?.slice(0, -1) : text;
    if (rest !== undefined && !this.readNotice(rest)) this.passOn(rest, line);
  }

  /** Takes what it can from the beginning of a very long line, and gives back the rest. */
  lineStart(text: string, line: number): string {
    if (this.reader || this.mayBeginExport) {
      const rest = this.readExport(text, line);
      if (rest !== text) return rest ?? "";
    }
    if (line !== this.collapsedLine) {
      const wrapped = !formatAt(text, 0) && (text[0] === "{" || findLayer(text, false));
      if (wrapped || !isCollapsed(text, this.channel.atStart)) return text;
      this.order.reset();
      this.collapsedLine = line;
    }
    const lines = uncollapse(text);
    // The last record may go on, and its trace lines are known only by its header.
    const last = Math.max(
      0,
      lines.findLastIndex((each) => formatAt(each, 0)),
    );
    this.channel.acceptLines(lines.slice(0, last), line, undefined);
    return last === 0 ? text : lines.slice(last).join(" ");
  }

  flush(): void {
    this.reader?.flush();
  }

  endFile(): void {
    this.reader?.end();
    this.reader = undefined;
    this.collapsedLine = undefined;
    this.order.reset();
  }

  end(): void {
    this.endFile();
    this.root.end();
  }

  private get mayBeginExport(): boolean {
    return this.afterExport || (this.channel.atStart && !this.order.isHolding);
  }

  /** Gives back whatever of the text is no part of an export. */
  private readExport(text: string, line: number): string | undefined {
    for (let rest = text; ; ) {
      const isNew = !this.reader;
      if (!this.reader) {
        if (!beginsDocument(rest)) return this.beginTable(rest);
        this.reader = new DocumentReader(this.sink, line);
      }
      const after: string | undefined = this.reader.read(rest, line);
      if (after === undefined) return undefined;
      this.reader = undefined;
      this.afterExport = true;
      if (after === "" || after === "\n") return undefined;
      if (isNew && after === rest) return after;
      rest = after;
    }
  }

  private beginTable(text: string): string | undefined {
    const heading = readTableHeader(text);
    this.reader = heading && new TableReader(this.sink, heading);
    this.afterExport = this.reader !== undefined || (this.afterExport && text === "\n");
    return this.reader ? undefined : text;
  }

  private readNotice(text: string): boolean {
    const notice = findNotice(text);
    if (!notice) return false;
    if (notice.section) {
      this.order.reset();
      const writerOf = (heading: string): Writer => ({ ...notice.pattern.exec(heading)?.groups, ...notice.writer });
      this.channel.assembler.endLeadIn();
      this.channel = notice.section === "end" ? this.root : this.root.child(text, writerOf);
    } else {
      const date = dateOfNotice(text);
      if (date !== undefined) this.hintDate(date);
    }
    return true;
  }

  private passOn(text: string, line: number): void {
    const { channel, order } = this;
    // The wrapper has ended, and its times with it.
    if (order.direction === "unknown" && order.isHolding && formatAt(text, 0)) order.reset();
    if (order.direction === "forwards" || (channel.isBare && !order.isHolding)) channel.accept(text, line, undefined);
    else if (!(order.isHolding && isBlank(text))) {
      order.add(this.peek(text), text.length, () => channel.accept(text, line, undefined));
    }
  }

  private peek(text: string): Layer | undefined {
    if (formatAt(text, 0)) return undefined;
    const layer = this.lastWrapper?.unwrap(text) ?? findLayer(text, false);
    this.lastWrapper = layer?.wrapper;
    return layer;
  }
}
