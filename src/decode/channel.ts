// A channel takes the lines of one source. Each wrapper that it takes off leads to a child channel, so they form a tree.
import { detached, fromLatin1 } from "../util/latin1.ts";
import { Assembler, cutPoint, type Output, tooLong } from "./assembler.ts";
import { formatAt } from "./header.ts";
import { MAX_EVENT_BYTES, MAX_SOURCES } from "./limits.ts";
import { isBlank, isTraceLine, mayStandAlone } from "./lines.ts";
import { originOf, type Writer, writesOneLineRecords } from "./origin.ts";
import { isCollapsed, uncollapse } from "./repair/collapsed.ts";
import { hasSecondJsonRecord, splitJsonRecords } from "./repair/joined-json.ts";
import type { ChannelState, Opening } from "./state.ts";
import {
  findLayer,
  findLayerInRecord,
  holdsRecord,
  idOfWrapper,
  isWorthUnwrapping,
  wrapperWithId,
} from "./wrappers/find.ts";
import type { Layer, Wrapper } from "./wrappers/layer.ts";
import { withTabs } from "./wrappers/syslog.ts";

const MAX_WRAPPERS = 8;
const MAX_TITLE_LINES = 100;

const RECORD: Opening = { kind: "record" };
const OTHER: Opening = { kind: "other" };

type Time = string | undefined;

/** The time nearest to the record, unless only the outer one has a year. */
const betterTime = (outer: Time, inner: Time): Time => (outer === undefined || inner?.[4] === "-" ? inner : outer);

export class Channel {
  readonly assembler: Assembler;
  /** What was round the last line, and is tried first on the next. */
  private wrapper: Wrapper | undefined;
  private readonly children = new Map<string, Channel>();
  private readonly hasOneLineRecords: boolean;
  private lastChild: Channel | undefined;
  private lastSource = "";
  /** The last wrapper's `indent`. */
  private indent = 0;
  private fragment: { text: string; line: number; time: Time } | undefined;
  private opening: Opening | undefined;
  /** How many more lines may be a title, as long as no record comes. */
  titleLines = MAX_TITLE_LINES;

  constructor(
    private readonly output: Output,
    private readonly origin = "",
    private readonly depth = 0,
  ) {
    this.assembler = new Assembler(output, origin);
    this.hasOneLineRecords = writesOneLineRecords(origin);
  }

  /** No wrapper or record has been seen yet. */
  get atStart(): boolean {
    return !this.wrapper && this.titleLines > 0;
  }

  /** The last line was part of a record with no wrapper. */
  get isBare(): boolean {
    return !this.wrapper && this.assembler.hasRecord;
  }

  accept(text: string, line: number, time: Time): void {
    if (this.hasOneLineRecords) {
      if (!isBlank(text)) this.acceptEvent(text, line, time);
      return;
    }
    if (this.indent > 0 && text[0] === " " && isBlank(text.slice(0, this.indent))) {
      this.lastChild?.accept(withTabs(text.slice(this.indent)), line, time);
      return;
    }
    const expected = this.wrapper?.unwrap(text);
    if (expected && !expected.ambiguous) {
      this.enter(expected, line, time);
      return;
    }
    const format = formatAt(text, 0);
    const layer = format ? findLayerInRecord(text, format) : this.layerOf(text, expected);
    if (layer) this.enter(layer, line, time);
    else if (isCollapsed(text, this.atStart)) this.acceptLines(uncollapse(text), line, time);
    else if (hasSecondJsonRecord(text)) for (const record of splitJsonRecords(text)) this.accept(record, line, time);
    else if (format) this.begin(text, line, time);
    else this.continue(text, line, time);
  }

  /** Takes text that is known to be exactly one event. */
  acceptEvent(text: string, line: number, time: Time): void {
    this.begin(text, line, time);
    this.assembler.end();
  }

  /** Takes lines that are known to have no wrapper. */
  acceptLines(texts: readonly string[], line: number, time: Time): void {
    this.opening ??= OTHER;
    for (const text of texts) {
      if (formatAt(text, 0)) this.begin(text, line, time);
      else this.continue(text, line, time);
    }
  }

  enter(layer: Layer, line: number, time: Time): void {
    if (!this.wrapper) {
      const isSure = !layer.ambiguous || formatAt(layer.text, 0);
      this.open(isSure ? { kind: "wrapped", wrapper: idOfWrapper(layer.wrapper) } : OTHER);
      if (!this.assembler.hasRecord) this.assembler.finish();
    }
    this.wrapper = layer.wrapper;
    this.indent = layer.indent ?? 0;
    if (!this.lastChild || layer.source !== this.lastSource) {
      this.lastChild = this.childFor(layer);
      this.lastSource = layer.source;
    }
    if (layer.loss) this.output.loss(layer.loss);
    else if (layer.isEvent) this.lastChild.acceptEvent(layer.text, line, betterTime(time, layer.time));
    else this.lastChild.join(layer, line, betterTime(time, layer.time));
  }

  child(source: string, writer: Writer): Channel {
    const known = this.children.get(source);
    if (known) return known;
    for (const [name, oldest] of this.children) {
      if (this.children.size < MAX_SOURCES) break;
      oldest.end();
      this.children.delete(name);
    }
    const child = new Channel(this.output, originOf(writer, this.origin), this.depth + 1);
    this.children.set(detached(source), child);
    return child;
  }

  /** Passes on unfinished fragments, and ends every event. */
  end(): void {
    const { fragment } = this;
    this.fragment = undefined;
    if (fragment) this.acceptWhole(fragment.text, fragment.line, fragment.time);
    for (const child of this.children.values()) child.end();
    this.assembler.end();
  }

  /** Nothing if it, or a channel below it, is in the middle of a line or has a wrapper that no other thread knows. */
  save(): ChannelState | undefined {
    const children = new Map<string, ChannelState>();
    for (const [source, child] of this.children) {
      const state = child.save();
      if (!state) return undefined;
      children.set(source, state);
    }
    const { origin, opening, indent, lastSource, titleLines } = this;
    const wrapper = this.wrapper && idOfWrapper(this.wrapper);
    if (wrapper === -1 || this.fragment) return undefined;
    return { origin, opening, wrapper, indent, lastSource, titleLines, assembler: this.assembler.save(), children };
  }

  restore({ wrapper, indent, lastSource, titleLines, assembler, children }: ChannelState): void {
    this.children.clear();
    for (const [source, state] of children) this.child(source, { name: state.origin }).restore(state);
    this.wrapper = wrapper === undefined ? undefined : wrapperWithId(wrapper);
    this.indent = indent;
    this.lastSource = lastSource;
    this.lastChild = this.children.get(lastSource);
    this.titleLines = titleLines;
    this.assembler.restore(assembler);
  }

  /** Notes how a line was taken. Only after a record can the channel change its way and owe nothing to earlier text. */
  private open(opening: Opening): void {
    if (!this.opening) this.opening = opening;
    else if (this.opening.kind !== "record" && this.opening.kind !== opening.kind) this.opening = OTHER;
  }

  private childFor({ source, wrapper, saved }: Layer): Channel {
    const known = this.children.get(source);
    if (known) return known;
    const writer = wrapper.writerOf(fromLatin1(source));
    if (!saved) return this.child(source, writer);
    // Saved events of several inputs must stay apart, so all inputs but the first become origins.
    const needsName = [...this.children.values()].some(({ origin }) => origin === this.origin);
    const child = this.child(source, { name: writer.name || (needsName ? saved.input : "") });
    this.output.instance(child.origin, saved);
    return child;
  }

  private layerOf(text: string, expected: Layer | undefined): Layer | undefined {
    if (this.depth >= MAX_WRAPPERS) return undefined;
    if (this.isBare) {
      if (!this.assembler.mayGoOn) return text[0] === "\t" ? undefined : findLayer(text, false);
      // A message may quote a wrapped line, so here only a record inside shows that the log has changed its form.
      const layer = findLayer(text, true);
      return holdsRecord(layer) && !this.assembler.mayQuote ? layer : undefined;
    }
    if (!expected) {
      if (this.wrapper) this.open(OTHER);
      const { hasRecord } = this.assembler;
      return hasRecord || this.titleLines > 0 || isWorthUnwrapping(text) ? findLayer(text, hasRecord) : undefined;
    }
    // An ambiguous wrapper can also fit the first part of another, to which the log has changed.
    return formatAt(expected.text, 0) ? expected : (findLayer(text, true) ?? expected);
  }

  private join({ text, partial }: Layer, line: number, time: Time): void {
    if (!partial && !this.fragment) {
      this.acceptWhole(text, line, time);
      return;
    }
    const fragment = this.fragment ?? { text: "", line, time };
    fragment.text += text;
    while (fragment.text.length >= MAX_EVENT_BYTES) {
      const cut = cutPoint(fragment.text);
      this.output.note(tooLong(fragment.line));
      this.acceptWhole(fragment.text.slice(0, cut), fragment.line, fragment.time);
      fragment.text = fragment.text.slice(cut);
    }
    this.fragment = partial ? fragment : undefined;
    if (!partial) this.acceptWhole(fragment.text, fragment.line, fragment.time);
  }

  private acceptWhole(text: string, line: number, time: Time): void {
    if (!text.includes("\n")) this.accept(text, line, time);
    else for (const part of text.split("\n")) this.accept(part, line, time);
  }

  private begin(text: string, line: number, time: Time): void {
    this.open(RECORD);
    this.wrapper = undefined;
    this.indent = 0;
    this.titleLines = 0;
    this.assembler.begin(text, line, time);
    this.output.queue.advance();
  }

  private continue(text: string, line: number, time: Time): void {
    if (this.wrapper && this.lastChild) {
      if (isBlank(text)) return;
      // Some tools wrap only the first line of a message.
      if (text[0] === " " || text[0] === "\t" || isTraceLine(text)) {
        this.lastChild.continue(text, line, time);
        return;
      }
    }
    if (this.opening !== RECORD) this.open(this.opening || mayStandAlone(text, 0) ? { kind: "text", time } : OTHER);
    this.titleLines--;
    this.assembler.continue(text, line, time);
    this.output.queue.advance();
  }
}
