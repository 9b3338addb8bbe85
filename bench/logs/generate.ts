import { entries, type Mix } from "./entries.ts";
import { FORMS, type Form, klogText } from "./forms.ts";
import { countLines, type Truth, tally } from "./truth.ts";

const CHUNK_LENGTH = 64 * 1024;

/** One server's log, taken a piece at a time. What has been taken is added to `truth`. */
export class LogGenerator {
  readonly #entries;
  readonly #render;
  readonly #truth;

  constructor({ mix, form, seed }: { mix: Mix; form: Form; seed: number }, truth: Truth) {
    this.#entries = entries(mix, seed);
    this.#render = FORMS[form];
    this.#truth = truth;
  }

  nextEvent(): string {
    for (;;) {
      const entry = this.#entries.next().value;
      const klog = klogText(entry);
      const text = this.#render(klog, entry);
      if (text === "") continue;
      tally(this.#truth, entry, klog);
      this.#truth.lines += countLines(text);
      return text;
    }
  }

  /** The next whole events, up to the first that reaches `length`. */
  *chunks(length: number): Generator<string> {
    for (let left = length; left > 0; ) {
      let chunk = "";
      while (chunk.length < Math.min(left, CHUNK_LENGTH)) chunk += this.nextEvent();
      left -= chunk.length;
      yield chunk;
    }
  }
}
