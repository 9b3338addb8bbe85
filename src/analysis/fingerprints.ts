/**
 * For each of a million fingerprints, the place of the first that is equal to it. A Map would box every one, and hold
 * the screen up for most of a second.
 */
export function firstEquals(keys: Float64Array): Uint32Array {
  // Places count from 1 here, so that 0 means a free slot.
  const table = new Uint32Array(2 ** Math.ceil(Math.log2(2 * keys.length + 1)));
  const last = table.length - 1;
  const firsts = new Uint32Array(keys.length);
  for (let at = 0; at < keys.length; at++) {
    let slot = (keys[at] / 2 ** 21) & last;
    while (table[slot] !== 0 && keys[table[slot] - 1] !== keys[at]) slot = (slot + 1) & last;
    table[slot] ||= at + 1;
    firsts[at] = table[slot] - 1;
  }
  return firsts;
}
