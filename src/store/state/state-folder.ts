// What kaplore keeps between runs, under $XDG_STATE_HOME/kaplore. Each item is a JSON file of its own, put in place
// by a rename: two kaplores need no lock, a crash leaves no half-written item, and damage costs one item.
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { isAbsolute, join } from "node:path";
import { messageOf, UserError } from "../../util/errors.ts";

/** Most runs save nothing, and need not wait for this to load. */
const loadCrypto = (): typeof import("node:crypto") => process.getBuiltinModule("node:crypto");

/** An item of a higher version is skipped, and left as it is. */
const VERSION = 1;
const ITEM_FILE = /^[\da-f]+\.json$/;

export const digestOf = (text: string): string =>
  loadCrypto().createHash("sha256").update(text).digest("hex").slice(0, 32);

export function stateHome(): string {
  const given = process.env.XDG_STATE_HOME ?? "";
  return join(isAbsolute(given) ? given : join(homedir(), ".local", "state"), "kaplore");
}

const isMissing = (error: unknown): boolean =>
  ["ENOENT", "ENOTDIR"].includes((error as NodeJS.ErrnoException).code ?? "");

/** The `typeof` each of an item's keys. */
type ItemShape<Item> = Record<keyof Item, "string" | "number">;

/** The items of one kind, such as `marks`. */
export class StateFolder<Item extends object> {
  readonly #kind: string;
  readonly #shape: ItemShape<Item>;

  constructor(kind: string, shape: ItemShape<Item>) {
    this.#kind = kind;
    this.#shape = shape;
  }

  get #path(): string {
    return join(stateHome(), this.#kind);
  }

  /** Every item that can be read, by id. `warn` is told of the others. */
  read(warn: (text: string) => void): Map<string, Item> {
    const items = new Map<string, Item>();
    const attempt = (read: () => void): void => {
      try {
        read();
      } catch (error) {
        if (!isMissing(error)) warn(`Some saved ${this.#kind} were skipped: ${messageOf(error)}`);
      }
    };
    attempt(() => {
      for (const name of readdirSync(this.#path).filter((each) => ITEM_FILE.test(each))) {
        attempt(() => items.set(name.replace(".json", ""), this.#readItem(join(this.#path, name))));
      }
    });
    return items;
  }

  write(id: string, item: Item): void {
    this.#change(() => {
      mkdirSync(this.#path, { recursive: true, mode: 0o700 });
      const draft = join(this.#path, `${loadCrypto().randomUUID()}.tmp`);
      try {
        writeFileSync(draft, `${JSON.stringify({ version: VERSION, ...item })}\n`, { mode: 0o600, flush: true });
        renameSync(draft, join(this.#path, `${id}.json`));
      } finally {
        rmSync(draft, { force: true });
      }
    });
  }

  remove(id: string): void {
    this.#change(() => rmSync(join(this.#path, `${id}.json`), { force: true }));
  }

  #change(change: () => void): void {
    try {
      change();
    } catch (error) {
      throw new UserError(`Changes to ${this.#kind} last only for this run: ${messageOf(error)}`);
    }
  }

  #readItem(path: string): Item {
    const text = readFileSync(path, "utf8");
    let item: Record<string, unknown> | null = null;
    try {
      item = JSON.parse(text);
    } catch {
      // It fails the check of its shape below.
    }
    if (Number(item?.version) > VERSION) throw new Error("a later release of kaplore wrote them");
    if (Object.entries(this.#shape).every(([key, type]) => typeof item?.[key] === type)) return item as Item;
    // Set aside, it is reported only once, and a note in it can still be rescued.
    renameSync(path, `${path}.damaged`);
    throw new Error(`${path}.damaged is damaged`);
  }
}
