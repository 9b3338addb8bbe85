import { countOf, type Rule } from "../evidence.ts";
import { times } from "../wording.ts";

export const storageUnreadable: Rule = (evidence) =>
  evidence.troubles("storage-unreadable").map((trouble) =>
    evidence.finding(trouble, {
      severity: "critical",
      title: `Stored ${trouble.subject ?? "objects"} could not be decrypted or decoded, ${times(countOf(trouble))}`,
      details: [
        "One unreadable object fails every list of its resource, so the watch cache lists again and again and never fills.",
      ],
      advice:
        "Check that the encryption configuration still has the key or KMS provider that wrote the object, on every server. If it is corrupt, delete its key in etcd.",
    }),
  );
