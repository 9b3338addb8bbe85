// Everything but a plain file is decoded on the way in, and the text that this changes is kept in the spool.
import { Decoder } from "../../decode/decoder.ts";
import { Feeder } from "./feeder.ts";
import type { Position } from "./in-place.ts";
import type { Loading } from "./loading.ts";
import { Preview } from "./preview.ts";
import { SegmentWriter } from "./segment-writer.ts";

const TICK_MS = 30;
/** A record ends at the next one or, when following, after this much silence. */
const QUIET_MS = 80;
/** Bytes that come slowly wait no longer than this to fill a range. */
const GATHER_MS = 250;
/** A source that is this silent from the start has no history to wait for. */
const NO_HISTORY_MS = 1000;

export async function loadStream(loading: Loading, from: Position): Promise<void> {
  const { input, signal, follow } = loading;
  // The workers can be starting while the first bytes are unpacked.
  if (!follow) loading.pool.expect(input.source.progress?.total ?? 0);
  const decoder = new Decoder({
    firstLine: from.line,
    untimed: !loading.indexOptions.timed,
    note: loading.note,
    loss: loading.loss,
    instance: (origin, stated): void => input.instances.state(origin, stated),
  });
  const writer = new SegmentWriter(loading);
  const preview = loading.mayGrow && !follow && !input.source.progress ? new Preview() : undefined;
  const decode = (bytes: Buffer): void => {
    const blocks = decoder.write(bytes);
    preview?.add(bytes, blocks);
    writer.write(blocks);
  };
  const skipTo = (line: number): void => preview?.restart(line);
  const feeder = new Feeder(loading, writer, { decoder, decode, skipTo });
  let quietSince: number | undefined;
  let hasBytes = false;
  let liveSince: number | undefined;
  let failure: unknown;

  async function tick(): Promise<void> {
    const now = performance.now();
    const quiet = now - (quietSince ?? now);
    const isPaused = liveSince !== undefined && quiet >= QUIET_MS;
    if (quietSince !== undefined && (isPaused || now - feeder.fedAt > GATHER_MS)) await feeder.drain();
    // Only when following may the time at which bytes arrive change how they are decoded.
    if (liveSince !== undefined && follow) writer.write(quiet >= QUIET_MS ? decoder.idle(quiet) : decoder.tick());
    writer.flush(false, liveSince === undefined ? undefined : preview?.take());
    if (input.isCaughtUp || liveSince === undefined) return;
    if (!(hasBytes && quiet >= QUIET_MS) && now - liveSince < NO_HISTORY_MS) return;
    await writer.turns.downTo(0);
    input.isCaughtUp = true;
    loading.changed();
  }
  // Timers run before waiting input is read, so only after that can the source be called quiet.
  const ticker = setInterval(() => setImmediate(() => tick().catch((error) => (failure = error))), TICK_MS);
  const stopTicking = (): void => clearInterval(ticker);
  signal.addEventListener("abort", stopTicking);

  try {
    const offset = from.file ? await feeder.feedFile(from.file, from.offset) : from.offset;
    quietSince = performance.now();
    for await (const arrival of input.source.read(offset)) {
      if (failure) throw failure;
      if (signal.aborted) return;
      if (arrival.type === "bytes") {
        quietSince = undefined;
        hasBytes = true;
        await feeder.feed(arrival.bytes);
        quietSince = performance.now();
      } else if (arrival.type === "file") {
        await feeder.drain();
        skipTo(1);
        writer.write(decoder.endFile());
      } else if (arrival.type === "name") {
        await feeder.drain();
        input.files.push({ first: writer.eventCount + decoder.heldCount, name: arrival.name });
      } else if (arrival.type === "note") loading.note(arrival.text);
      else if (arrival.type === "loss") loading.loss(arrival.text);
      else {
        if (arrival.state === "live") liveSince ??= performance.now();
        // It has ended only once its last events are in.
        if (arrival.state !== "ended") input.state = arrival.state;
        input.detail = arrival.detail;
        loading.changed();
      }
    }
  } finally {
    stopTicking();
    // The listener would keep the decoder and its buffers alive.
    signal.removeEventListener("abort", stopTicking);
    if (!signal.aborted) {
      await feeder.end();
      writer.write(decoder.end());
      writer.flush(true);
      await writer.turns.downTo(0);
    }
  }
}
