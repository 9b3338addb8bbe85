// k0s runs the control plane's programs itself, and quotes each of their lines in a logrus record of its own.
import { unescaped } from "../../util/go.ts";
import { formatAt } from "../header.ts";
import { isTraceLine } from "../lines.ts";
import type { Layer, Wrapper } from "./layer.ts";

const QUOTING =
  /^time="([^"]{1,60})" level=info (?:msg=(?:"(.*)"|(\S+)) )?(chunk=\d+ )?(component=[\w.-]{1,63}( stream=std(?:out|err))?) ?$/s;
/** k0s cuts a longer line into numbered chunks, between characters, and does not mark the last. */
const FULL_CHUNK_BYTES = 16 * 1024 - 3;

/** Older releases name no stream, so there only its form tells a program's line from what k0s says about the program. */
const isProgramLine = (text: string): boolean =>
  formatAt(text, 0) !== undefined || /^[\t ]/.test(text) || isTraceLine(text);

export const K0S_WRAPPER: Wrapper = {
  unwrap(line): Layer | undefined {
    const match = line.includes(" component=") ? QUOTING.exec(line) : null;
    if (!match) return undefined;
    const [, time, quoted = "", bare, chunk, source, stream] = match;
    const text = bare ?? unescaped(quoted);
    if (!stream && !chunk && !isProgramLine(text)) return undefined;
    const partial = chunk !== undefined && text.length >= FULL_CHUNK_BYTES;
    return { wrapper: K0S_WRAPPER, text, source, time, partial, ambiguous: false };
  },
  writerOf: (source) => ({ unit: /=(\S+)/.exec(source)?.[1] }),
};
