import { describe, expect, test } from "vitest";
import { Decoder, GIVE_UP_MS } from "../../src/decode/decoder.ts";
import { MAX_EVENT_BYTES } from "../../src/decode/limits.ts";
import { NOTICES } from "../../src/decode/notices.ts";
import { splitPlain } from "../../src/decode/split.ts";
import { ENVELOPES } from "../../src/decode/wrappers/envelopes.ts";
import { SAMPLE_RECORD } from "../../src/decode/wrappers/layer.ts";
import { PREFIXES } from "../../src/decode/wrappers/prefixes.ts";
import { NO_YEAR } from "../../src/util/time.ts";
import { decode, decodeBlocks, eventsOf, texts, textsOf } from "./support.ts";

const RECORD = `${SAMPLE_RECORD}\n`;
const HEADER = "I0304 10:15:02.123456       1 trace.go:236]";
const TRACE = `${HEADER} Trace[7]: "Get" url:/api (04-Mar-2026 10:15:01.200) (total time: 900ms):\n`;
const END = "Trace[7]: [900ms] [900ms] END\n";
const clockOf = (time?: number) => (time === undefined ? undefined : new Date(time).toISOString().slice(5, 19));

describe("the tables", () => {
  test.each(PREFIXES)("$name", ({ sample, time, writer }) => {
    const [event, ...others] = decode(sample + RECORD);
    expect([event.text, others]).toEqual([RECORD, []]);
    expect(clockOf(event.time)).toBe(time && "03-04T10:15:02");
    expect(event.origin ?? "").toMatch(writer ? /^(kube-apiserver-\w+|cp1\/[\w-]+|api-1)$/ : /^$/);
    expect(splitPlain(RECORD + sample + RECORD)).toBeUndefined();
  });

  test.each(ENVELOPES)("$name", ({ sample, time }) => {
    const line = `${JSON.stringify(sample)}\n`;
    const audit =
      /^\{"kind":"Event","apiVersion":"audit.k8s.io\/v1","auditID":"0a1b",.*"user":\{"username":"dana"\}.*\n$/;
    for (const input of [line, JSON.stringify(sample, null, 2), JSON.stringify([sample])]) {
      expect(texts(input)).toEqual([line.includes("dana") ? expect.stringMatching(audit) : RECORD]);
    }
    expect(clockOf(decode(line)[0].time)).toBe(time.length > 0 ? "03-04T10:15:02" : undefined);
    expect(splitPlain(RECORD + line)).toBeUndefined();
  });

  test.each(NOTICES)("$name", ({ sample }) => {
    expect(texts(`${sample}\n${RECORD}${sample}\n${RECORD}`)).toEqual([RECORD, RECORD]);
  });
});

describe("events", () => {
  test("with no header anywhere, each line is one", () => {
    expect(texts("one\ntwo\n\nthree")).toEqual(["one\n", "two\n", "three\n"]);
  });

  test("a wrapper is still found after a long run of other text", () => {
    const other = Array.from({ length: 6000 }, (_, index) => `2026-03-04 10:15:02 line ${index}\n`);
    expect(texts(`${other.join("")}api-1 | ${RECORD}`).join("")).toBe(other.join("") + RECORD);
  });

  test("a paste's title is one, and its last prompt another", () => {
    const title = "Logs from last night\nme@laptop:~$ kubectl logs x\n";
    expect(texts(`${title}${RECORD}me@laptop:~$ `)).toEqual([title, RECORD, "me@laptop:~$ \n"]);
  });

  test("lines cut short at either end spoil no other", () => {
    expect(texts(`5:01.900)]\n${END}${TRACE}${END}W0304 10:1`)).toEqual([
      `5:01.900)]\n${END}`,
      TRACE + END,
      "W0304 10:1\n",
    ]);
  });

  test("half a line end is one", () => {
    expect(texts(`${RECORD}${SAMPLE_RECORD}\r`)).toEqual([RECORD, RECORD]);
    expect(splitPlain(`${RECORD}${SAMPLE_RECORD}\r`)).toBeUndefined();
  });

  test("a quoted header begins none", () => {
    const quoting = `${HEADER} saw ${RECORD}\t${RECORD}as in ${RECORD}`;
    expect(texts(quoting + quoting)).toEqual([quoting, quoting]);
    expect(splitPlain(quoting + quoting)?.starts).toHaveLength(2);
  });

  test("systemd's lines stay out of a dump", () => {
    const unit = "Mar 04 10:15:02 cp1 kubelet[8]:";
    const systemd = "Mar 04 10:15:02 cp1 systemd[1]:";
    const time = Date.UTC(2000, 2, 4, 10, 15, 2);
    expect(decode(`${unit} ${RECORD}${systemd} Stopping\n${systemd} Stopped\n${unit} goroutine 1\n`)).toEqual([
      { text: `${RECORD}goroutine 1\n`, line: 1, origin: "cp1/kubelet", time, zone: NO_YEAR },
      { text: "Stopping\n", line: 2, origin: "cp1/systemd", time, zone: NO_YEAR },
      { text: "Stopped\n", line: 3, origin: "cp1/systemd", time, zone: NO_YEAR },
    ]);
  });

  test("the journal's first line gives the year", () => {
    const [block] = decodeBlocks(`-- Logs begin at Fri 2022-02-11 18:58:10 UTC. --\n${RECORD}`);
    expect(block.dateHint).toBe(Date.UTC(2022, 1, 11, 18, 58, 10));
  });

  test("a CRI fragment may end in the middle of a character", () => {
    const cri = "2026-03-04T10:15:02Z stderr";
    const input = Buffer.from(`${cri} P ${HEADER} 5\xc2\n${cri} F \xb5s\n`, "latin1");
    expect(texts(input)).toEqual([`${HEADER} 5µs\n`]);
  });

  test("an audit record comes out of an export, as a string or as an object", () => {
    const audit = { kind: "Event", apiVersion: "audit.k8s.io/v1", auditID: "a", stage: "ResponseComplete" };
    const text = `${JSON.stringify(audit)}\n`;
    expect(texts(JSON.stringify({ events: [{ logStreamName: "s", message: text }] }))).toEqual([text]);
    expect(texts(JSON.stringify({ jsonPayload: audit }))).toEqual([text]);
    expect(texts(JSON.stringify({ kind: "EventList", apiVersion: audit.apiVersion, items: [audit] }))).toEqual([text]);
  });

  test("an export that was cut short keeps what it has", () => {
    const whole = JSON.stringify({ logStreamName: "s", message: SAMPLE_RECORD });
    expect(texts(`{"events":[${whole},{"logStr`)).toEqual([RECORD, '{"logStr\n']);
  });

  test("a cell may hold a whole trace", () => {
    const cell = (TRACE + END).replaceAll('"', '""');
    expect(decode(`TimeGenerated [UTC];Message\n"3/4/2026, 1:15:02.123 PM";"${cell}"\n`)).toMatchObject([
      { text: TRACE + END, line: 2, time: Date.UTC(2026, 2, 4, 13, 15, 2, 123) },
    ]);
  });
});

describe("limits", () => {
  test("an event that is too long is split between characters, with a note", () => {
    const notes: string[] = [];
    const long = `${HEADER} ${"é".repeat(MAX_EVENT_BYTES)}`;
    const blocks = decodeBlocks(`${long}\n${RECORD}`, [65_536], notes);
    const events = textsOf(blocks);
    expect(events.pop()).toBe(RECORD);
    expect(events.join("").replaceAll("\n", "") === long).toBe(true);
    expect(Math.max(...blocks.map(({ bytes }) => bytes.length))).toBeLessThanOrEqual(MAX_EVENT_BYTES);
    expect(notes).toEqual(["The event at line 1 is longer than 16 MiB, so it is split into several."]);
  });

  test("JSON nested too deeply is text", () => {
    const deep = `{\n"a":${"[".repeat(5000)}${"]".repeat(5000)}}\n`;
    expect(texts(deep).join("").replaceAll("\n", "")).toBe(deep.replaceAll("\n", ""));
  });
});

describe("following", () => {
  function live() {
    const decoder = new Decoder({ note: () => {} });
    return { decoder, write: (text: string) => textsOf(decoder.write(Buffer.from(text))) };
  }
  const oldTrace = `${HEADER} Trace[7]: "List" (started: 2020-03-04 10:15:01.2 +0000 UTC) (total time: 1.2s):\n`;

  test.each([
    ["a half line", "I0304 10:15", `${RECORD.slice(11)}`],
    ["a trace", TRACE, END],
    ["an old trace", `${oldTrace}Trace[7]: [0.5s] [0.5s] Listed\n`, "Trace[7]: [1.19s] [690ms] Written\n"],
    ["a long value", `${HEADER} "Failed" err=<\n\tbecause\n`, " >\n"],
  ])("%s waits for its end", (_, start, rest) => {
    const { decoder, write } = live();
    expect([...write(start), ...decoder.idle(100), ...write(rest)]).toEqual([]);
    expect(textsOf(decoder.idle(100))).toEqual([start + rest]);
  });

  test("a long quiet gives up on a trace, and its remainder continues it", () => {
    const { decoder, write } = live();
    write(TRACE);
    expect(textsOf(decoder.idle(GIVE_UP_MS))).toEqual([TRACE]);
    write(END);
    const blocks = decoder.idle(100);
    expect([textsOf(blocks), blocks[0].continues]).toEqual([[END], true]);
  });

  test("a silent pod holds back neither its own last event nor another's", () => {
    const { decoder, write } = live();
    const seen = write(`[pod/a/c] ${RECORD}[pod/b/c] ${TRACE}`);
    for (let turn = 0; turn < 2; turn++) seen.push(...write(`[pod/busy/c] ${RECORD}`), ...textsOf(decoder.tick()));
    expect(seen).toEqual([RECORD, RECORD]);
  });

  test("a trace goes on in the next file, whose lines count from 1", () => {
    const { decoder, write } = live();
    write(TRACE);
    expect(decoder.endFile()).toEqual([]);
    const blocks = [...decoder.write(Buffer.from(END + RECORD)), ...decoder.end()];
    expect(eventsOf(blocks)).toEqual([
      { text: TRACE + END, line: 1 },
      { text: RECORD, line: 2 },
    ]);
  });
});

test("a very long line that only begins like collapsed text is left to the decoder", () => {
  expect(splitPlain(`${RECORD}cut ${"Trace[1]: ".repeat(30_000)}  two spaces\n`)).toBeUndefined();
});

test("a damaged header in a long wrapped stretch is read the same however the bytes are cut", () => {
  const lines = Array.from({ length: 300 }, (_, index) => {
    const record = `I${index % 7 === 6 ? "=" : ""}0304 10:15:02.030625   25663 allocator.go:301] created\n`;
    return `[pod/kube-apiserver-cp1/kube-apiserver] 2026-03-04T10:15:02.${String(index).padStart(index % 7 === 6 ? 8 : 9, "0")}Z ${record}`;
  });
  const bytes = Buffer.from(lines.join(""));
  expect(decode(bytes, [20])).toEqual(decode(bytes));
});
