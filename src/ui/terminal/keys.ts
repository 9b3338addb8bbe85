// Ink's own `useInput` loses keys that arrive batched or split, as they do over ssh. Node's decoder does not.
import { emitKeypressEvents, type Interface, type Key as Keypress } from "node:readline";

/** A typed character (`G`, `/`, ` `) or a key's name (`down`, `ctrl+d`), or else pasted text. */
export type Key = { name: string } | { paste: string };

/** How long a lone Escape waits to see whether it begins a longer sequence. */
const ESCAPE_WAIT_MS = process.env.SSH_CONNECTION ? 300 : 100;

const ALIASES: Record<string, string> = { return: "enter" };

export const isCharacter = (name: string): boolean => [...name].length === 1;

export function readKeys(stream: NodeJS.ReadableStream, onKey: (key: Key) => void): void {
  let pasted: string | undefined;
  emitKeypressEvents(stream, { escapeCodeTimeout: ESCAPE_WAIT_MS } as unknown as Interface);
  stream.on("keypress", (_text: unknown, keypress: Keypress) => {
    if (keypress.name === "paste-start") pasted = "";
    else if (pasted === undefined) for (const name of namesOf(keypress)) onKey({ name });
    else if (keypress.name !== "paste-end") pasted += keypress.sequence;
    else {
      onKey({ paste: pasted });
      pasted = undefined;
    }
  });
}

/** Node reports Escape and the key after it as one Alt key. Nothing is bound to Alt, so they are two again here. */
function namesOf({ name, ctrl, shift, sequence = "" }: Keypress): string[] {
  const last = sequence.replace(/^\x1b+(?=\x1b)|^\x1b(?![[O].)(?=.)/s, "");
  const escapes = new Array<string>(sequence.length - last.length).fill("escape");
  if (/^\x1b[^[O]/.test(last)) return [...escapes, ...namesOf({ name, ctrl, shift, sequence: last })];
  if (/^[^\p{Cc}]$/u.test(last)) return [...escapes, last];
  if (!name) return escapes;
  return [...escapes, `${ctrl ? "ctrl+" : ""}${shift ? "shift+" : ""}${ALIASES[name] ?? name}`];
}
