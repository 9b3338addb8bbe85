// Who wrote an input's lines. One input can hold several instances, which its wrapper tells apart by origin.
import type { Block } from "../decode/block.ts";
import { hintsInLocation, hintsInOrigin, type NameHints } from "../kube/log-names.ts";
import { type Instance, programOfLog, signsIn } from "../kube/programs.ts";
import { entryOf } from "../util/collections.ts";

export type { Instance };

/** How much of each origin's text is searched for signs of its program. */
export const PROGRAM_SAMPLE_BYTES = 256 * 1024;

type ProgramSample = { bytes: number; signs: Set<string>; stated?: Instance; instance?: Instance };

export class Instances {
  /** The host that the input's folder stands for, among those of the other inputs. */
  folderHost: string | undefined;
  readonly #hints: NameHints;
  readonly #samples = new Map<string, ProgramSample>();

  constructor(location: string) {
    this.#hints = hintsInLocation(location);
  }

  /** Whether more text of these origins could tell anything. */
  wants(origins: Block["origins"]): boolean {
    return (origins?.names ?? [""]).some((origin) => this.#sampleOf(origin).bytes < PROGRAM_SAMPLE_BYTES);
  }

  /** Is given each block of the input in order, before it is indexed. */
  learn({ bytes, starts, origins }: Pick<Block, "bytes"> & Partial<Block>): void {
    if (!this.wants(origins)) return;
    const samples = (origins?.names ?? [""]).map((origin) => this.#sampleOf(origin));
    const pieces = samples.map((): string[] => []);
    const bounds = origins && starts ? starts : [0];
    for (let index = 0; index < bounds.length; index++) {
      const id = origins?.ids[index] ?? 0;
      const from = bounds[index];
      const length = Math.min((bounds[index + 1] ?? bytes.length) - from, PROGRAM_SAMPLE_BYTES - samples[id].bytes);
      if (length <= 0) continue;
      pieces[id].push(bytes.toString("latin1", from, from + length));
      samples[id].bytes += length;
    }
    samples.forEach((sample, id) => {
      for (const sign of pieces[id].length ? signsIn(pieces[id].join("")) : []) sample.signs.add(sign);
      sample.instance = undefined;
    });
  }

  /** What it was given has to be decoded, and may turn out to be the text of several origins. */
  forget(): void {
    this.#samples.clear();
  }

  /** Saved events say who wrote them. What they leave null is worked out as usual. */
  state(origin: string, stated: Instance): void {
    Object.assign(this.#sampleOf(origin), { stated, instance: undefined });
  }

  of(origin = ""): Instance {
    const sample = this.#sampleOf(origin);
    if (sample.instance) return sample.instance;
    const own = hintsInOrigin(origin);
    const { program, workload } = own.program || own.workload ? own : this.#hints;
    sample.instance = {
      program: sample.stated?.program ?? programOfLog(sample.signs, program, workload),
      host: sample.stated?.host ?? own.host ?? this.#hints.host ?? this.folderHost ?? null,
    };
    return sample.instance;
  }

  /** The program of each of a block's origins, by id. */
  programsOf(origins: Block["origins"]): (string | null)[] {
    return (origins?.names ?? [""]).map((origin) => this.of(origin).program);
  }

  /** The program of each origin so far. */
  programs(): Map<string, string | null> {
    return new Map(Array.from(this.#samples.keys(), (origin) => [origin, this.of(origin).program]));
  }

  #sampleOf(origin: string): ProgramSample {
    return entryOf(this.#samples, origin, () => ({ bytes: 0, signs: new Set() }));
  }
}
