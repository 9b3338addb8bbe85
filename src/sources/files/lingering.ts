// The files that a follower has left. A second writer may not have noticed the rotation, so they are watched a while.

import { NEWLINE } from "../../util/latin1.ts";
import type { Arrival } from "../source.ts";
import type { Cursor } from "./cursor.ts";
import { NOTHING } from "./text.ts";

/** How long a file is still watched, after it last grew. */
const LINGER_MS = 60_000;

export class LingeringFiles {
  readonly #files = new Set<{ cursor: Cursor; halfLine: Buffer; until: number }>();

  add(cursor: Cursor): void {
    this.#files.add({ cursor, halfLine: NOTHING, until: Date.now() + LINGER_MS });
  }

  has(id: string): boolean {
    return [...this.#files].some(({ cursor }) => cursor.info.id === id);
  }

  /** The whole lines that have been added to them. */
  async *lateLines(): AsyncGenerator<Arrival> {
    for (const file of this.#files) {
      const fresh = await file.cursor.read();
      if (fresh.length > 0) file.until = Date.now() + LINGER_MS;
      const text = Buffer.concat([file.halfLine, fresh]);
      const isOver = file.cursor.lost || Date.now() > file.until;
      const whole = isOver ? text.length : text.lastIndexOf(NEWLINE) + 1;
      file.halfLine = text.subarray(whole);
      if (whole > 0) yield { type: "bytes", bytes: text.subarray(0, whole) };
      if (!isOver) continue;
      if (whole > 0) yield { type: "file" };
      file.cursor.close();
      this.#files.delete(file);
    }
  }

  close(): void {
    for (const { cursor } of this.#files) cursor.close();
  }
}
