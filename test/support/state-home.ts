// Gives each test saved state of its own, so that none sees another's marks or the developer's.
import { randomUUID } from "node:crypto";
import { rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterEach } from "vitest";

const home = join(tmpdir(), `kaplore-state-${randomUUID()}`);
process.env.XDG_STATE_HOME = home;
afterEach(() => rmSync(home, { recursive: true, force: true }));
