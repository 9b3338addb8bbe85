// klog's --log-dir writes each record to the file of its own severity and to those of all lower ones.

import type { Log } from "./catalogue.ts";
import { textOf } from "./content.ts";
import { BrokenGzip } from "./gzip.ts";
import { NOTHING } from "./text.ts";

const SEVERITIES = ["INFO", "WARNING", "ERROR", "FATAL"];
const SEVERITY_NAME = /^(.*\.)(WARNING|ERROR|FATAL)$/;
const RECORD = /^[WEF]\d{4} [\d:.]+ +\d+ \S+\]/m;

async function contains({ disk, files }: Log, wanted: string): Promise<boolean> {
  for (const member of files) {
    const file = disk.open(member);
    try {
      let seam = NOTHING;
      for await (const text of textOf(disk, file, member)) {
        if (Buffer.concat([seam, text]).includes(wanted)) return true;
        seam = text.subarray(-wanted.length);
      }
    } catch (error) {
      if (!(error instanceof BrokenGzip)) throw error;
    } finally {
      file.close();
    }
  }
  return false;
}

/** The log that already holds this one's records. It is looked into, since with --one_output none does. */
export async function repeatedIn(log: Log, logs: readonly Log[]): Promise<Log | undefined> {
  const [, program, severity] = SEVERITY_NAME.exec(log.key) ?? [];
  if (!program) return undefined;
  const record = RECORD.exec(log.files[log.files.length - 1].sample)?.[0];
  for (const lower of SEVERITIES.slice(0, SEVERITIES.indexOf(severity))) {
    const other = logs.find(({ key }) => key === program + lower);
    if (other && (!record || (await contains(other, record)))) return other;
  }
  return undefined;
}
