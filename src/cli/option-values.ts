// Reads the value of each kind of option, or says what it should have been.
import { InvalidArgumentError } from "commander";
import { parseMoment } from "../query/moment.ts";
import { type Dimension, dimensionNamed } from "../store/fields.ts";
import { messageOf } from "../util/errors.ts";
import { readDuration } from "../util/go.ts";

function refuse(reason: string): never {
  throw new InvalidArgumentError(reason);
}

export const another = (value: string, earlier: string[] = []): string[] => [...earlier, value];
export const wholeNumber = (text: string): number =>
  /^\d+$/.test(text) ? Number(text) : refuse("Give a whole number.");
const KUBE_CONTEXT_HINT = "To choose a kubectl context, give --kube-context.";

/** Whoever knows kubectl expects --context to name a cluster. */
export const contextCount = (text: string): number =>
  /^\d+$/.test(text) ? Number(text) : refuse(`Give a whole number of events. ${KUBE_CONTEXT_HINT}`);
export const noContext = (): never => refuse(`This command has no --context. ${KUBE_CONTEXT_HINT}`);

export const year = (text: string): number =>
  /^(?:19[7-9]|2\d\d)\d$/.test(text) ? Number(text) : refuse("Give a year such as 2026.");

export function dimensions(text: string, earlier: Dimension[] = []): Dimension[] {
  const names = text.split(",").map((name) => name.trim());
  if (!names.every((name) => /^[A-Za-z][\w./ -]*$/.test(name)))
    refuse("Give fields or keys, such as user,verb or pod.");
  return [...new Set([...earlier, ...names.map(dimensionNamed)])];
}

export const grouping = (text: string, earlier?: Dimension[]): Dimension[] =>
  text === "none" ? [] : dimensions(text, earlier);

export function interval(text: string): number {
  const ms = readDuration(text);
  return ms >= 1000 && ms % 1000 === 0 ? ms : refuse("Give a whole number of seconds or more, such as 10s, 1m or 1h.");
}

export function size(text: string): number {
  const [, amount, unit] = /^(\d+(?:\.\d+)?) ?([kmgt])i?b?$/i.exec(text) ?? refuse("Give a size such as 500M or 4G.");
  return Number(amount) * 1024 ** ("kmgt".indexOf(unit.toLowerCase()) + 1) || refuse("Give a size above zero.");
}

export function moment(text: string): string {
  try {
    parseMoment(text);
    return text;
  } catch (error) {
    return refuse(`${messageOf(error).replace("expected", "Give")}.`);
  }
}

export function zone(text: string): string {
  try {
    return new Intl.DateTimeFormat("en", { timeZone: text }).resolvedOptions().timeZone;
  } catch {
    return refuse("Give an IANA zone such as Europe/Paris or UTC.");
  }
}
