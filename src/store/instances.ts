// Who wrote an input's lines. One input can hold several instances, which its wrapper tells apart by origin.
import type { Block } from "../decode/block.ts";
import { programIn, programNamed } from "../kube/programs.ts";

/** One program on one host. Either is null where nothing tells. */
export type Instance = { program: string | null; host: string | null };

/** How much of its start is searched for a sign of which program wrote a log. */
export const PROGRAM_SAMPLE_BYTES = 256 * 1024;

export class Instances {
  #program: string | undefined;
  #sampled = 0;

  constructor(readonly location: string) {}

  /** Is given each block of the input in order, before it is indexed. */
  learn({ bytes }: Pick<Block, "bytes"> & Partial<Block>): void {
    if (this.#program || this.#sampled >= PROGRAM_SAMPLE_BYTES) return;
    this.#program = programIn(bytes.toString("latin1", 0, PROGRAM_SAMPLE_BYTES));
    this.#sampled += bytes.length;
  }

  of(origin = ""): Instance {
    return { program: programNamed(origin) ?? this.#program ?? null, host: null };
  }

  /** The program of each of a block's origins, by id. */
  programsOf(origins: Block["origins"]): (string | null)[] {
    return (origins?.names ?? [""]).map((origin) => this.of(origin).program);
  }
}
