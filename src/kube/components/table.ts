/** The component of each source file or package. */
export type ComponentTable = ReadonlyMap<string, string>;

/** Takes the names of each component's files, without `.go` and parted by white space. */
export const componentTable = (names: Record<string, string>): ComponentTable =>
  new Map(Object.entries(names).flatMap(([component, list]) => list.split(/\s+/).map((name) => [name, component])));
