import { afterEach, test } from "vitest";
import { closeAll, logOf, open, SMALL, tempLog } from "./support.ts";

afterEach(closeAll);

const refused = (n) =>
  `W [core] [Channel #${n} SubChannel #${n + 1}] grpc: addrConn.createTransport failed to connect to {Addr: "10.0.0.1:2379"}. ` +
  'Err: connection error: desc = "transport: Error while dialing: dial tcp 10.0.0.1:2379: connect: connection refused"';
const flood = (count) => Array.from({ length: count }, (_, n) => refused(n));

test("a flood keeps its reason in sight, and folds into a row that grows", async () => {
  const log = await tempLog(["before", ...flood(300)]);
  const user = await open(["-f", log.path], SMALL);
  await user.sees(/▌.* W .*\[core\].*… connection refused\n/);
  user.presses("r");
  await user.sees(/before *\n.*▌.*×300 .*connection refused\n/);
  await log.append(...flood(5), "after");
  await user.sees(/before *\n.*×305 .*\n.*▌.*after/);
  user.presses("k", "k");
  await user.sees(/▌.*before/);
  user.presses("r");
  await user.noLongerSees("×305");
});

test("z wraps long rows, and the cursor still moves by events", async () => {
  const user = await open([(await tempLog([`${"word ".repeat(40)}FINIS`, "second", "third"])).path], SMALL);
  user.presses("j", "z");
  await user.sees(/FINIS *\n.*▌.*second/);
  user.presses("z");
  await user.noLongerSees("FINIS");
});

test.each([
  [100, /▌.*drawer.*….*thimbleful/],
  [5000, /├─.*\n(?:.*\n)?.*thimbleful/],
])("a hit after %i words is in sight", async (words, place) => {
  const log = await tempLog([`drawer ${"spool ".repeat(words)}thimbleful ${"button ".repeat(100)}`, "shut"]);
  await (await open(["-q", "thimble", log.path], SMALL)).sees(place);
});

test("a column that says nothing gives its width to the message", async () => {
  const user = await open([(await tempLog(['"Synced" pod="shop/cart-0"', ...new Array(9).fill("plain")])).path]);
  await user.sees(/04:19:00.000 I plain/);
});

test("programs are told apart in the rows, and have a pane", async () => {
  const line = (pod, container, n) =>
    `[pod/${pod}-cka-controller1/${container}] I0304 10:15:0${n}.000000 1 a.go:1] from ${n}`;
  const log = await logOf([line("kube-apiserver", "kube-apiserver", 1), line("kube-scheduler", "kube-scheduler", 2)]);
  const user = await open([log.path], SMALL);
  await user.sees(/I apiserver +from 1 *\n.*I scheduler +from 2/);
  user.presses("shift+tab", "shift+tab", "space");
  await user.sees(/program:kube-apiserver +1 of 2/);
});

test("a rare program's long name does not widen every row, and a lone host is not repeated in the lanes", async () => {
  const line = (unit, n) => `Mar 04 10:15:02 cp1 ${unit}[8]: I0304 10:15:02.${100000 + n} 8 a.go:1] line ${n}`;
  const lines = Array.from({ length: 30 }, (_, n) => line(n === 29 ? "local-path-provisioner" : "kubelet", n));
  const user = await open([(await logOf(lines)).path]);
  await user.sees(/ I kubelet {3}line 1\b/);
  user.presses("5");
  await user.sees(/\n kubelet +─/);
});
