// One line of text being typed, with the keys that a shell has for it.
import { isCharacter, type Key } from "../terminal/keys.ts";

export type Editor = { readonly text: string; readonly caret: number };

export const editing = (text: string): Editor => ({ text, caret: text.length });

type Motion = (editor: Editor) => number;

const before = ({ text, caret }: Editor, pattern: RegExp): number => text.slice(0, caret).replace(pattern, "").length;
const after = ({ text, caret }: Editor, pattern: RegExp): number =>
  text.length - text.slice(caret).replace(pattern, "").length;

const lineStart: Motion = () => 0;
const lineEnd: Motion = ({ text }) => text.length;
const previousCharacter: Motion = (editor) => before(editor, /\P{M}\p{M}*$/u);
const nextCharacter: Motion = (editor) => after(editor, /^.\p{M}*/u);
const previousWord: Motion = (editor) => before(editor, /\S*\s*$/);
const nextWord: Motion = (editor) => after(editor, /^\s*\S*/);

const MOVES = new Map<string, Motion>([
  ["left", previousCharacter],
  ["ctrl+b", previousCharacter],
  ["right", nextCharacter],
  ["ctrl+f", nextCharacter],
  ["ctrl+left", previousWord],
  ["ctrl+right", nextWord],
  ["home", lineStart],
  ["ctrl+a", lineStart],
  ["end", lineEnd],
  ["ctrl+e", lineEnd],
]);

const DELETIONS = new Map<string, Motion>([
  ["backspace", previousCharacter],
  ["delete", nextCharacter],
  ["ctrl+d", nextCharacter],
  ["ctrl+w", previousWord],
  ["ctrl+u", lineStart],
  ["ctrl+k", lineEnd],
]);

/** Puts `text` in place of what lies between the caret and `other`. */
export function replaceTo(editor: Editor, other: number, text: string): Editor {
  const head = editor.text.slice(0, Math.min(editor.caret, other)) + text;
  return { text: head + editor.text.slice(Math.max(editor.caret, other)), caret: head.length };
}

export function edit(editor: Editor, key: Key): Editor {
  if ("paste" in key) return replaceTo(editor, editor.caret, key.paste.replace(/\p{Cc}+/gu, " ").trim());
  if (isCharacter(key.name)) return replaceTo(editor, editor.caret, key.name);
  const deletion = DELETIONS.get(key.name);
  if (deletion) return replaceTo(editor, deletion(editor), "");
  return { ...editor, caret: MOVES.get(key.name)?.(editor) ?? editor.caret };
}
