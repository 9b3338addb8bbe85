// One visit to a loaded log, with every key timed until its answer is on screen.

import { setTimeout as sleep } from "node:timers/promises";
import { median, type Reading, repeat } from "../bench.ts";
import type { Truth } from "../logs/truth.ts";
import { FULL_TABLE, matching, SOME_MATCHES, TRACE_TREE } from "../screens.ts";
import type { Session } from "../session.ts";

const MOVES = 100;
const IDLE_MS = 1000;
const TYPING_PAUSE_MS = 80;
/** Longer than the pause that kaplore leaves between frames while it works. */
const SETTLED_MS = 250;
/** Its cursor starts on the headline, not on the first row. */
const FULL_STORY = /^(?!.*counting \d).*█ cause.*row \d+\//s;
const MOST = {
  moveMs: 30,
  moveBytes: 700,
  tickMs: 50,
  keystrokeMs: 50,
  firstMatchesMs: 200,
  countMs: 600,
  viewMs: 1000,
};

type Leg = (session: Session, truth: Truth) => Promise<Reading[]>;

const ms = (job: string, value: number, limit: number): Reading => ({ job, value, unit: "ms", limit });

/** Keys that only lead to the next measurement. */
async function goBy(session: Session, ...keys: string[]): Promise<void> {
  for (const key of keys) await session.answers(key);
  await session.rests(SETTLED_MS);
}

const idle: Leg = async (session) => {
  // The diagnosis can end well after the last event has been counted.
  await session.rests(IDLE_MS);
  const before = session.user.bytes();
  await sleep(IDLE_MS);
  return [{ job: "a second idle", value: session.user.bytes() - before, unit: "bytes", limit: 0 }];
};

const move: Leg = async (session) => {
  // The list may have opened on the headline's evidence. A move down comes first, as `g` alone might change nothing.
  await goBy(session, "j", "g");
  const before = session.user.bytes();
  const times = await repeat(MOVES, () => session.answers("j"));
  const bytes = (session.user.bytes() - before) / MOVES;
  return [
    ms("a move", median(times), MOST.moveMs),
    { job: "a move, on average, scrolling included", value: bytes, unit: "bytes", limit: MOST.moveBytes },
    ms("`G`", await session.answers("G"), MOST.moveMs),
    ms("`g`", await session.answers("g"), MOST.moveMs),
  ];
};

const expand: Leg = async (session) => {
  const time = await session.answers("t", TRACE_TREE);
  await goBy(session, "t");
  return [ms("expanding all traces", time, MOST.tickMs)];
};

const zoom: Leg = async (session) => [
  ms("zooming the timeline in", await session.answers("+"), MOST.tickMs),
  ms("zooming it out", await session.answers("-"), MOST.tickMs),
];

const tick: Leg = async (session, truth) => {
  await goBy(session, "tab");
  const severity = await session.answers("space", matching(truth.severities.error, truth));
  await goBy(session, "space", "tab", "tab");
  const namespace = await session.answers("space", matching(Math.max(...Object.values(truth.namespaces)), truth));
  await goBy(session, "space", "escape");
  return [ms("ticking a severity", severity, MOST.tickMs), ms("ticking a namespace", namespace, MOST.tickMs)];
};

const search =
  (typed: string, meant: string, what: string): Leg =>
  async (session, truth) => {
    await goBy(session, "/");
    const typedAt = performance.now();
    const first = await session.answers(typed, SOME_MATCHES);
    const full = await session.shows(matching(truth.matches[meant], truth), typedAt);
    await goBy(session, "escape");
    const count = ms(`searching for ${what}: the full count`, full, MOST.countMs);
    return typed === meant ? [count, ms(`searching for ${what}: first matches`, first, MOST.firstMatchesMs)] : [count];
  };

const type: Leg = async (session, truth) => {
  const word = "crdfinalizer";
  await goBy(session, "/");
  const times: number[] = [];
  for (const [index, letter] of [...word].entries()) {
    times.push(await session.answers(letter, `/ ${word.slice(0, index + 1)} `));
    await sleep(TYPING_PAUSE_MS);
  }
  await session.shows(matching(truth.matches[word], truth), 0);
  await goBy(session, "escape");
  return [ms("typing a search: the slowest keystroke", Math.max(...times), MOST.keystrokeMs)];
};

const view =
  (key: string, name: string, full = FULL_TABLE): Leg =>
  async (session) => {
    const time = await session.answers(key, full);
    await goBy(session, "1");
    return [ms(`opening ${name}, fully counted`, time, MOST.viewMs)];
  };

const LEGS: readonly Leg[] = [
  idle,
  move,
  expand,
  tick,
  zoom,
  search("webhook", "webhook", "a common word"),
  search("promethues", "prometheus", "a misspelt word"),
  type,
  view("2", "Requests"),
  view("3", "Patterns"),
  view("4", "Findings"),
  view("5", "Story", FULL_STORY),
];

export async function tour(session: Session, truth: Truth): Promise<Reading[]> {
  const readings: Reading[] = [];
  await session.rests(SETTLED_MS);
  for (const leg of LEGS) readings.push(...(await leg(session, truth)));
  return readings;
}
