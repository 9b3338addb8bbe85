// Short names for sources, no two alike.

/** A place, from its most particular part outwards: the ways to name it, shortest first. */
export type Naming = readonly string[];

export function namingOfPath(prefix: string, path: string): Naming {
  const parts = path.split("/").filter((part) => part !== "" && part !== ".");
  const endings = parts.map((_, index) => parts.slice(-index - 1).join("/"));
  // A pod's folder ends in a long uid, which is seldom needed to tell it from another.
  const withoutUid = (ending: string): string => ending.replace(/_[\da-f-]{32,36}\//, "/");
  const host = prefix.replace(/^.*@/, "");
  return [...endings.flatMap((ending) => [host + withoutUid(ending), host + ending]), prefix + path];
}

/** Names each source by the shortest way that no other shares, and remembers the names for those that come later. */
export function namer(): (namings: readonly Naming[]) => string[] {
  const taken = new Set<string>();
  return (namings) => {
    const uses = new Map<string, number>();
    for (const naming of namings) for (const name of new Set(naming)) uses.set(name, (uses.get(name) ?? 0) + 1);
    return namings.map((naming) => {
      const best = naming.find((name) => uses.get(name) === 1 && !taken.has(name)) ?? naming[naming.length - 1];
      let name = best;
      for (let copy = 2; taken.has(name); copy++) name = `${best} (${copy})`;
      taken.add(name);
      return name;
    });
  };
}
