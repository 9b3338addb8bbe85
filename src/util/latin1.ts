// The parsers read UTF-8 as Latin-1, so that a character is a byte. These convert between that and decoded text.

export const toLatin1 = (text: string): string => Buffer.from(text).toString("latin1");

export const fromLatin1 = (text: string): string => Buffer.from(text, "latin1").toString();

/** Decodes many short texts at one go. The results hold on to nothing of the pages that they were cut from. */
export function allFromLatin1(texts: string[]): string[] {
  const decoded = fromLatin1(texts.join("\0")).split("\0");
  return decoded.length === texts.length ? decoded : texts.map(fromLatin1);
}

export const viewOf = (bytes: Buffer): DataView => new DataView(bytes.buffer, bytes.byteOffset, bytes.length);

export const latin1View = (text: string): DataView => viewOf(Buffer.from(text, "latin1"));

/** A copy, as a slice would keep the whole of its page alive. */
export const detached = (text: string): string => Buffer.from(text, "latin1").toString("latin1");

export const NEWLINE = 0x0a;
