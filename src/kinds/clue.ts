// A symptom's particulars, and the text in which a column keeps them.

export type Clue = {
  /** Which record says so. One failure can leave a line from several, so their counts are never added. */
  witness: string;
  detail?: string;
  cause?: string;
  address?: string;
  service?: string;
  isNewService?: boolean;
};

export class Symptom {
  /** A kind, and then a slash and a subject if there is one. */
  readonly name: string;
  readonly clue: Clue;
  readonly clueText: string;
  #ofNewService: Symptom | undefined;

  constructor(name: string, clue: Clue) {
    const { witness, detail = "", cause = "", address = "", service = "", isNewService } = clue;
    this.name = name;
    this.clue = clue;
    this.clueText = `${witness}\t${cause}\t${address}\t${service}\t${isNewService ? "new" : ""}\t${detail}`;
  }

  get ofNewService(): Symptom {
    this.#ofNewService ??= new Symptom(this.name, { ...this.clue, isNewService: true });
    return this.#ofNewService;
  }
}

export function readClue(text: string): Clue {
  const [witness, cause, address, service, age, ...detail] = text.split("\t").map((part) => part || undefined);
  return {
    witness: witness ?? "",
    cause,
    address,
    service,
    isNewService: Boolean(age),
    detail: detail.join(" ") || undefined,
  };
}
