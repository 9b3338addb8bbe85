// Sends each line of the input where it belongs: to the reader of an export, or to a channel, in order of time.

import { fromLatin1 } from "../util/latin1.ts";
import type { Output } from "./assembler.ts";
import { Channel } from "./channel.ts";
import type { ExportReader, ExportSink } from "./exports/export.ts";
import { openExport } from "./exports/open.ts";
import { formatAt } from "./header.ts";
import { isBlank } from "./lines.ts";
import { dateOfNotice, findNotice, type Notice } from "./notices.ts";
import { Order } from "./order.ts";
import { isCollapsed, uncollapse } from "./repair/collapsed.ts";
import { hasCollapsedPrefixes, splitAtPrefixes } from "./repair/collapsed-prefixes.ts";
import { hasSecondJsonRecord, splitJsonRecords } from "./repair/joined-json.ts";
import type { ChannelState, DecoderState } from "./state.ts";
import { findLayer, findLayerInRecord } from "./wrappers/find.ts";
import type { Layer, Wrapper } from "./wrappers/layer.ts";

export class Router {
  readonly order: Order;
  private readonly root: Channel;
  /** The root, or the current section of a bundle. */
  private channel: Channel;
  private reader: ExportReader | undefined;
  /** The last thing read was an export, so another may well follow. */
  private afterExport = false;
  /** The tools whose notices have been seen. */
  private readonly tools = new Set<string>();
  private lastWrapper: Wrapper | undefined;
  /** The line that is collapsed text and is coming in parts. */
  private collapsed: { line: number; hasPrefixes: boolean } | undefined;

  private readonly sink: ExportSink = {
    layer: (layer, line, isListed) => {
      const { channel } = this;
      this.order.add(layer, line, layer.text.length, () => channel.enter(layer, line, undefined), isListed);
    },
    text: (text, line) => this.passOn(text, line),
  };

  constructor(
    private readonly output: Output,
    atStart: boolean,
    private readonly hintDate: (date: number) => void,
  ) {
    this.order = new Order(output.note);
    this.root = new Channel(output);
    if (!atStart) this.root.titleLines = 0;
    this.channel = this.root;
  }

  line(text: string, line: number): void {
    if (this.hasCollapsedPrefixes(text, line)) {
      this.collapsed = undefined;
      for (const part of splitAtPrefixes(text)) this.passOn(part, line);
      return;
    }
    if (line === this.collapsed?.line) {
      this.collapsed = undefined;
      this.channel.acceptLines(uncollapse(text), line, undefined);
      return;
    }
    const notice = this.noticeIn(text);
    if (notice && (!this.reader || notice.isSure)) {
      this.readNotice(notice, text);
      return;
    }
    const rest = this.reader || this.mayBeginExport ? this.readExport(`${text}\n`, line)?.slice(0, -1) : text;
    if (rest === undefined) return;
    if (notice && rest === text) this.readNotice(notice, text);
    else this.passOn(rest, line);
  }

  /** Takes what it can from the beginning of a very long line, and gives back the rest. */
  lineStart(text: string, line: number): string {
    if (this.reader || this.mayBeginExport) {
      const rest = this.readExport(text, line);
      if (rest !== text) return rest ?? "";
    }
    if (this.hasCollapsedPrefixes(text, line)) {
      this.collapsed = { line, hasPrefixes: true };
      return this.passAllButLast(splitAtPrefixes(text), line);
    }
    if (line !== this.collapsed?.line) {
      const wrapped = !formatAt(text, 0) && (text[0] === "{" || findLayer(text, false));
      if (wrapped || !isCollapsed(text, this.channel.atStart))
        return hasSecondJsonRecord(text) ? this.passAllButLast(splitJsonRecords(text), line) : text;
      this.order.reset();
      this.collapsed = { line, hasPrefixes: false };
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
    this.endExport();
    this.collapsed = undefined;
    this.order.reset();
  }

  end(): void {
    this.endFile();
    this.root.end();
  }

  /** Nothing unless each line would go straight to the root. */
  save(): Omit<DecoderState, "line"> | undefined {
    const { order, root } = this;
    const isDirect =
      this.channel === root && !this.reader && !this.collapsed && !this.mayBeginExport && !order.isHolding;
    const state = isDirect ? root.save() : undefined;
    return state && { runsForwards: order.direction === "forwards", root: state };
  }

  restore(root: ChannelState): void {
    this.root.restore(root);
  }

  private get isAtStart(): boolean {
    return this.channel.atStart && !this.order.isHolding;
  }

  private get mayBeginExport(): boolean {
    return this.afterExport || this.isAtStart;
  }

  /** Gives back whatever of the text is no part of an export. */
  private readExport(text: string, line: number): string | undefined {
    for (let rest = text; ; ) {
      const isNew = !this.reader;
      this.reader ??= openExport(rest, this.sink, line);
      if (!this.reader) {
        this.afterExport &&= rest === "\n";
        return rest;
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

  private endExport(): void {
    this.reader?.end();
    this.reader = undefined;
  }

  private hasCollapsedPrefixes(text: string, line: number): boolean {
    if (line === this.collapsed?.line) return this.collapsed.hasPrefixes;
    return !this.reader && this.isAtStart && hasCollapsedPrefixes(text);
  }

  /** Gives back the last, which may go on. */
  private passAllButLast(parts: readonly string[], line: number): string {
    for (const part of parts.slice(0, -1)) this.passOn(part, line);
    return parts[parts.length - 1];
  }

  private noticeIn(text: string): Notice | undefined {
    const notice = findNotice(text);
    const mayBeQuoted = this.channel.isBare && !this.order.isHolding;
    return notice && (!mayBeQuoted || notice.isSure || this.tools.has(notice.tool)) ? notice : undefined;
  }

  private readNotice({ tool, section, pattern, writer, loss }: Notice, text: string): void {
    this.tools.add(tool);
    if (loss) this.output.loss(loss);
    if (!section) {
      const date = dateOfNotice(text);
      if (date !== undefined) this.hintDate(date);
      return;
    }
    this.endExport();
    this.order.reset();
    this.channel.assembler.endLeadIn();
    this.afterExport = section === "end";
    const named = { ...pattern.exec(fromLatin1(text))?.groups, ...writer };
    this.channel = section === "end" ? this.root : this.root.child(text, named);
  }

  private passOn(text: string, line: number): void {
    const { channel, order } = this;
    if (order.direction === "forwards" || (channel.isBare && !order.isHolding)) {
      channel.accept(text, line, undefined);
      return;
    }
    if (order.isHolding && isBlank(text)) return;
    const format = formatAt(text, 0);
    const layer = format ? findLayerInRecord(text, format) : this.peek(text);
    // The wrapper has ended, and its times with it.
    if (format && !layer && order.isHolding) order.reset();
    order.add(layer, line, text.length, () => channel.accept(text, line, undefined));
  }

  /** The wrapper that has the time of a line: the outermost, or else the next. */
  private peek(text: string): Layer | undefined {
    const layer = this.lastWrapper?.unwrap(text) ?? findLayer(text, false);
    this.lastWrapper = layer?.wrapper;
    if (!layer || layer.time !== undefined || layer.sequence !== undefined) return layer;
    const inner = findLayer(layer.text, true);
    return inner ? { ...inner, wrapper: layer.wrapper, source: layer.source + inner.source } : layer;
  }
}
