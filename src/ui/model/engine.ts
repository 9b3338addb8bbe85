// A log engine's range, of which the screen holds a part: the engine's own counts of it, and moves to other parts.
import type { EngineSummary, ServerChoice, SummaryRequest } from "../../sources/engine/overview.ts";
import type { EngineBrowser } from "../../store/engine-browser.ts";
import type { Store } from "../../store/store.ts";
import type { PartMove } from "../state/actions.ts";

/** Neither is set until the engine has answered. */
export type EngineAnswer = { value?: EngineSummary; error?: Error };

/** Only the latest question of each kind is kept. */
type QuestionKind = "whole" | "zoomed" | "server";
type Question = EngineAnswer & { key: string; asking: AbortController };

export const serverText = (server: ServerChoice): string => Object.entries(server).flat().join(" ");

export class EngineRange {
  readonly browser: EngineBrowser;
  /** Another part has been asked for, and is not yet open. */
  isMoving = false;
  readonly #questions = new Map<QuestionKind, Question>();
  readonly #onChange: () => void;

  constructor(browser: EngineBrowser, onChange: () => void) {
    this.browser = browser;
    this.#onChange = onChange;
  }

  get isPartial(): boolean {
    const { hasEarlier, hasLater, server } = this.browser;
    return hasEarlier || hasLater || serverText(server) !== "";
  }

  /** Asks if it is a new question, and then cancels the one before, which may be costing the engine dearly. */
  answerTo(kind: QuestionKind, request: SummaryRequest): EngineAnswer {
    const key = JSON.stringify(request);
    const before = this.#questions.get(kind);
    if (before?.key === key) return before;
    before?.asking.abort();
    const question: Question = { key, asking: new AbortController() };
    this.#questions.set(kind, question);
    this.browser
      .summarise({ ...request, signal: question.asking.signal })
      .then(
        (value) => Object.assign(question, { value }),
        (error) => Object.assign(question, { error }),
      )
      .finally(this.#onChange);
    return question;
  }

  /** The store of the new part. Nothing if there is none that way. */
  async move(to: PartMove): Promise<Store | undefined> {
    const { browser } = this;
    this.isMoving = true;
    try {
      if (typeof to === "string") return await browser[to]();
      return await (to.time === undefined ? browser.chooseServer(to.server) : browser.goTo(to.time, to.server));
    } finally {
      this.isMoving = false;
    }
  }

  /** The command that opened the engine, narrowed to the part that is held. Its last word is the engine's address. */
  narrow(command: readonly string[]): string[] {
    const { fetched, server } = this.browser;
    const [address, ...written] = command[command.length - 1].split("?");
    const parameters = new URLSearchParams(written.join("?"));
    for (const [kind, name] of Object.entries(server)) parameters.set(kind, name);
    const range = ["--since", new Date(fetched.start).toISOString(), "--until", new Date(fetched.end).toISOString()];
    return [...command.slice(0, -1), ...range, parameters.size > 0 ? `${address}?${parameters}` : address];
  }
}
