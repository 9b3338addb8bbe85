import { ParsedEvent } from "../parse/parsed-event.ts";
import type { LogRecord } from "../parse/record.ts";
import type { Symptom } from "./clue.ts";
import type { Surroundings } from "./surroundings.ts";
import { symptomOf } from "./symptom.ts";

/** An event that can also say what it is a symptom of. */
export class ExaminedEvent extends ParsedEvent {
  readonly surroundings: Surroundings;
  #symptom: Symptom | undefined | null = null;

  constructor(record: LogRecord, program: string | null, surroundings: Surroundings) {
    super(record, program);
    this.surroundings = surroundings;
  }

  get symptom(): Symptom | undefined {
    if (this.#symptom === null) this.#symptom = symptomOf(this);
    return this.#symptom;
  }
}
