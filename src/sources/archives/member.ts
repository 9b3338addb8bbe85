/** A regular file in an archive. Its bytes can be read only until the next member is asked for. */
export type Member = {
  /** As the archive states it, which may be absolute or hold `..`. */
  name: string;
  /** Milliseconds since 1970. */
  modified: number;
  read(): AsyncIterable<Buffer>;
};
