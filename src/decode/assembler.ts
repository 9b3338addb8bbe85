import { formatCount } from "../util/units.ts";
import { MAX_EVENT_BYTES } from "./limits.ts";
import { announcesQuotation, isBlank, isStray, isTraceLine, mayStandAlone } from "./lines.ts";
import { type EventQueue, type PendingEvent, sentEvent } from "./queue.ts";
import type { AssemblerState } from "./state.ts";
import type { Saved } from "./wrappers/layer.ts";
import { isLaterWrite } from "./wrappers/times.ts";

/** Where the parts of the decoder send their events, and what they learn on the way. */
export type Output = {
  queue: EventQueue;
  note(text: string): void;
  loss(text: string): void;
  instance(origin: string, saved: Saved): void;
};

/** Where to cut text that is too long, between characters. */
export function cutPoint(text: string): number {
  let at = MAX_EVENT_BYTES - 1;
  while (at > MAX_EVENT_BYTES - 4 && (text.charCodeAt(at) & 0xc0) === 0x80) at--;
  return at;
}

export const tooLong = (line: number): string =>
  `The event at line ${formatCount(line)} is longer than ${MAX_EVENT_BYTES / 2 ** 20} MiB, so it is split into several.`;

const ONE_LINE_RECORD = /^(?:\{|time=")/;

/** Makes events of the unwrapped lines of one source. */
export class Assembler {
  /** The record that a line without a header continues. */
  private record: PendingEvent | undefined;
  /** Its size, with that of any earlier part that has been sent. */
  private size = 0;
  /** The lines so far, while there has been no header. */
  private leadIn: PendingEvent[] = [];
  /** The wrapper's time on the last line. */
  private time: string | undefined;

  constructor(
    private readonly output: Output,
    private readonly origin: string,
  ) {}

  get hasRecord(): boolean {
    return this.record !== undefined;
  }

  /** The open record is of a format that writes a message's later lines as they are. JSON and logrus escape them. */
  get mayGoOn(): boolean {
    return this.record !== undefined && !ONE_LINE_RECORD.test(this.record.text);
  }

  /** The open record has announced a quotation, so lines that look wrapped are its text. */
  get mayQuote(): boolean {
    return this.record !== undefined && announcesQuotation(this.record.text);
  }

  begin(text: string, line: number, time: string | undefined): void {
    this.finish();
    this.time = time;
    this.record = this.output.queue.begin(`${text}\n`, line, time, this.origin);
    this.size = text.length + 1;
  }

  continue(text: string, line: number, time: string | undefined): void {
    const { record } = this;
    const { queue } = this.output;
    const isOwnEvent = mayStandAlone(text, 0) && isLaterWrite(this.time, time);
    this.time = time;
    if (!record) {
      if (isOwnEvent) this.endLeadIn();
      this.addLeadIn(text, line, time);
    } else if (this.size + text.length >= MAX_EVENT_BYTES) {
      this.output.note(tooLong(record.line));
      this.begin(text, line, time);
    } else if (isOwnEvent || (mayStandAlone(text, 0) && isStray(text))) {
      this.begin(text, line, time);
    } else if (record.state === "open") {
      queue.extend(record, `${text}\n`);
      record.hasBlank ||= text === "";
      this.size += text.length + 1;
    } else if (!isBlank(text)) {
      this.record = queue.begin(`${text}\n`, line, time, this.origin);
      this.record.remainderOf = record;
      this.size += text.length + 1;
    }
  }

  /** Ends the open event, because a record follows it. */
  finish(): void {
    if (this.record) this.output.queue.close(this.record);
    if (this.leadIn.length === 0) return;
    const [first, ...others] = this.leadIn.splice(0);
    if (first.state !== "open") return;
    for (const other of others) {
      first.text += other.text;
      other.text = "";
    }
    this.output.queue.close(first);
  }

  /** No header came: each line so far stays an event of its own. */
  endLeadIn(): void {
    if (this.leadIn.length > 0) this.output.queue.close(this.leadIn.splice(0)[0]);
  }

  /** Ends the open event, and with it the source. */
  end(): void {
    this.endLeadIn();
    this.finish();
    this.record = undefined;
  }

  save(): AssemblerState {
    const { record, size, time, leadIn } = this;
    const isOpen = (record ?? leadIn[0])?.state === "open";
    return { record: record?.text, size, time, hasLeadIn: leadIn.length > 0, isOpen };
  }

  restore({ record, size, time, hasLeadIn }: AssemblerState): void {
    this.record = record === undefined ? undefined : sentEvent(record);
    this.size = size;
    this.time = time;
    this.leadIn = hasLeadIn ? [sentEvent("")] : [];
  }

  private addLeadIn(text: string, line: number, time: string | undefined): void {
    if (isBlank(text)) return;
    // The log was cut in the middle of a trace.
    if (this.leadIn.length === 0 && isTraceLine(text)) {
      this.begin(text, line, time);
      return;
    }
    const { queue } = this.output;
    const event = queue.begin(`${text}\n`, line, time, this.origin);
    const first = this.leadIn[0];
    this.size = (first ? this.size : 0) + text.length + 1;
    if (!first) {
      event.leadsIn = true;
      this.leadIn.push(event);
      return;
    }
    queue.close(event);
    if (this.size > MAX_EVENT_BYTES) queue.close(first);
    if (first.state === "open") {
      queue.extend(first, "");
      this.leadIn.push(event);
    } else if (this.leadIn.length > 1) this.leadIn.length = 1;
  }
}
