// What a kind may ask about the whole log.
import type { TimeRange } from "../util/time.ts";
import type { Episode, Lifecycle } from "./episode.ts";

export type EtcdMember = { id: string; name?: string; hosts: Set<string>; instance?: Lifecycle };

/** Requests that an audit log shows to have been allowed, all alike in who sent them and by what right. */
export type Caller = { user: string; agent: string; client: string; grant: string };

export type ControlPlane = {
  instances: readonly Lifecycle[];
  /** The time of the log's last event. */
  end: number;
  callers: readonly (Caller & TimeRange)[];
  /** A kind's episodes, routine ones too, in order of time. Each is of one instance, subject and cause. */
  episodesOf(kind: string): readonly Episode[];
  /** The same, in a list for each symptom in each instance. None is empty. */
  seriesOf(kind: string): readonly (readonly Episode[])[];
  /** Writes that an audit log shows as received, and never as answered. */
  unanswered: readonly Episode[];
  /** The trouble of programs outside the control plane, which `episodesOf` leaves out. */
  ofOtherWorkloads: readonly Episode[];
  members: readonly EtcdMember[];
  member(id: string): EtcdMember | undefined;
  memberAt(address: string): EtcdMember | undefined;
  /** The message of an episode's first event, with its pairs. */
  messageOf(episode: Episode): string;
  /** Searches a short range for messages with this text. It is for facts that are too common to note as they are read. */
  messagesWith(text: string, range: TimeRange): string[];
};
