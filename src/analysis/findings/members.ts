// Joins what etcd's logs say of its members: their ids, names and addresses.
import type { EtcdMember } from "../../kinds/control-plane.ts";
import { detailOf, type Episode, tallyOf } from "../../kinds/episode.ts";
import { entryOf, groupBy } from "../../util/collections.ts";

/** `https://10.0.0.2:2380` and `10.0.0.2:2379` are both `10.0.0.2`. */
export const hostIn = (address: string): string => address.replace(/^\w+:\/\//, "").replace(/:\d+$/, "");

const isLoopback = (host: string): boolean => /^(?:localhost|127\.0\.0\.1|\[::1\])$/.test(host);

const hostsIn = (episode: Episode): string[] =>
  tallyOf([episode], "address")
    .flatMap(([urls]) => urls.split(" "))
    .map(hostIn)
    .filter((host) => !isLoopback(host));

/** `facts` are of the kinds `member` and `start`. Each of the `outages` pairs an id with an address too. */
export function membersIn(facts: readonly Episode[], outages: readonly Episode[]): EtcdMember[] {
  const members = new Map<string, EtcdMember>();
  const memberWith = (id: string): EtcdMember => entryOf(members, id, () => ({ id, hosts: new Set() }));
  const local = facts.filter((fact) => detailOf(fact, "mark") === "local");
  for (const episode of [...facts, ...outages]) {
    const { subject } = episode.symptom;
    if (subject) for (const host of hostsIn(episode)) memberWith(subject).hosts.add(host);
  }
  // Up to 3.4, a member gives its id in one line and its name in another.
  for (const [instance, own] of groupBy(local, (fact) => fact.instance)) {
    const name = own.map((fact) => detailOf(fact, "name")).findLast(Boolean);
    for (const id of new Set(own.flatMap(({ symptom }) => symptom.subject ?? []))) {
      const member = Object.assign(memberWith(id), { instance, name: name ?? instance.host ?? undefined });
      for (const host of own.flatMap(hostsIn)) member.hosts.add(host);
    }
  }
  const peers = tallyOf(facts, "object").flatMap(([list]) => list.split(",").map((peer) => peer.split("=")));
  for (const member of members.values())
    member.name ??= peers.find(([, url = ""]) => member.hosts.has(hostIn(url)))?.[0];
  return [...members.values()];
}
