// What a write changed in an object. An object is taken apart into its leaves: a value for each path.
import { isObject, type JsonObject, withinDepth } from "../../util/json.ts";
import { withoutSecrets } from "../../util/secrets.ts";

/** `from` is null for a new field, and missing if it is not known. `to` is null for a field that was removed. */
export type FieldChange = { path: string; from?: unknown; to: unknown };

export type Leaves = Map<string, unknown>;

/** What changes with every write, or repeats the rest. */
const CHURN = [
  /^(?:kind|apiVersion)$/,
  /^metadata\.(?:name|namespace|managedFields|resourceVersion|generation|uid|creationTimestamp|selfLink)(?:$|[.[])/,
  /\.annotations\.kubectl\.kubernetes\.io\/last-applied-configuration$/,
  /(?:^|\.)metadata\.creationTimestamp$/,
  /^status\.(?:.*\.)?(?:observedGeneration|last(?:Heartbeat|Update|Transition|Probe)Time)$/,
  /(?:^|\.)\$(?:setElementOrder|retainKeys)/,
];
/** The keys by which Kubernetes tells the items of a list apart. */
const ITEM_KEYS = ["name", "type"];

const isChurn = (path: string): boolean => CHURN.some((pattern) => pattern.test(path));
const isWithin = (path: string, outer: string): boolean =>
  path.startsWith(outer) && (path.length === outer.length || ".[".includes(path[outer.length]));

/** An item goes by its name if it can, so that adding one container does not seem to change all that follow. */
function labelsOf(items: JsonObject[]): unknown[] {
  const named = ITEM_KEYS.map((key) => items.map((item) => item[key]));
  const isUsable = (labels: unknown[]): boolean =>
    labels.every((label) => typeof label === "string") && new Set(labels).size === labels.length;
  return named.find(isUsable) ?? items.map((_, index) => index);
}

function addLeaves(leaves: Leaves, path: string, value: unknown): void {
  if (isChurn(path)) return;
  if (isObject(value)) {
    // A strategic merge patch removes an item by saying so inside it.
    if (value.$patch === "delete") leaves.set(path, null);
    else for (const key in value) if (key !== "$patch") addLeaves(leaves, path ? `${path}.${key}` : key, value[key]);
  } else if (Array.isArray(value) && value.every(isObject)) {
    for (const [at, label] of labelsOf(value).entries()) addLeaves(leaves, `${path}[${label}]`, value[at]);
  } else leaves.set(path, value);
}

export function leavesOf(object: unknown): Leaves {
  const leaves: Leaves = new Map();
  addLeaves(leaves, "", withinDepth(object));
  return leaves;
}

const differs = ({ from, to }: FieldChange): boolean => JSON.stringify(from) !== JSON.stringify(to);

export const changesBetween = (before: Leaves, after: Leaves): FieldChange[] =>
  [...new Set([...before.keys(), ...after.keys()])]
    .map((path) => ({ path, from: before.get(path) ?? null, to: after.get(path) ?? null }))
    .filter(differs);

/** `/spec/containers/0/image` is `spec.containers[0].image`. */
const pathOfPointer = (pointer: string): string =>
  pointer
    .split("/")
    .slice(1)
    .map((piece) =>
      /^(?:\d+|-)$/.test(piece) ? `[${piece}]` : `.${piece.replaceAll("~1", "/").replaceAll("~0", "~")}`,
    )
    .join("")
    .replace(/^\./, "");

/** What a JSON patch or a merge patch sets, with null for what it removes. */
export function leavesOfPatch(patch: unknown): Leaves {
  if (!Array.isArray(patch)) return leavesOf(patch);
  const leaves: Leaves = new Map();
  for (const { op, path, value } of patch.filter(isObject)) {
    if (op === "test" || typeof path !== "string") continue;
    const copied = op === "copy" || op === "move" ? `(by ${op})` : null;
    addLeaves(leaves, pathOfPointer(path), op === "add" || op === "replace" ? withinDepth(value) : copied);
  }
  return leaves;
}

/** The changes that a patch makes to what is known of an object, and what is known afterwards. */
export function patched(known: Leaves, patch: Leaves): { changes: FieldChange[]; after: Leaves } {
  const after = new Map(known);
  for (const [path, value] of patch) {
    // An item that a patch gives by its place may be known by its name.
    const outdated = /^.*?(?=\[(?:\d+|-)\])/s.exec(path)?.[0] ?? (value === null ? path : undefined);
    if (outdated !== undefined) for (const each of after.keys()) if (isWithin(each, outdated)) after.delete(each);
    if (value !== null) after.set(path, value);
  }
  return { changes: Array.from(patch, ([path, to]) => ({ path, from: known.get(path), to })).filter(differs), after };
}

const HIDDEN = "(hidden)";
/** Tools copy a Secret's data into its annotations, so all else is hidden. */
const PUBLIC_IN_SECRET = /^(?:type|immutable|metadata\.(?:labels|finalizers|ownerReferences|deletion\w+))(?:$|[.[])/;

/** For a change to a Secret. */
export function withDataHidden(change: FieldChange): FieldChange {
  const hidden = (value: unknown): unknown => (value === null || value === undefined ? value : HIDDEN);
  return PUBLIC_IN_SECRET.test(change.path)
    ? change
    : { path: change.path, from: hidden(change.from), to: hidden(change.to) };
}

/** For a change to any other object, whose arguments and URLs can hold credentials too. */
export function withCredentialsMasked({ path, from, to }: FieldChange): FieldChange {
  // `env[DB_PASSWORD].value` is known for a secret by its name.
  const pair = `${path
    .replace(/\]\.value$/, "")
    .split(/[.[]/)
    .at(-1)}=value`;
  const maskedText = (text: string): string => (withoutSecrets(pair) === pair ? withoutSecrets(text) : HIDDEN);
  const masked = (value: unknown): unknown =>
    Array.isArray(value) ? value.map(masked) : typeof value === "string" ? maskedText(value) : value;
  return { path, from: masked(from), to: masked(to) };
}
