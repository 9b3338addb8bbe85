export type Severity = "info" | "warning" | "error";

/** A Kubernetes object: `namespace/name` in text, and an object in JSON logging. */
export type Reference = { name: string; namespace: string };

export type Request = {
  verb: string;
  url: string;
  resource: string;
  name: string;
  namespace: string;
  agent: string;
  client: string;
  auditId: string;
};

/** What a call site logs, together with what is true of it. */
export type Message = {
  severity: Severity;
  source: string;
  text: string;
  /** Present in a structured message, even if empty. */
  fields?: Record<string, string | number | boolean | Reference>;
  namespace?: string;
  request?: Request & { tookMs: number; code?: number };
  isTrace?: boolean;
  /** Set on the one message that stands for a failed call. */
  failedWebhook?: string;
};

/** A message and its time, in microseconds since 1970. */
export type Entry = { at: number; message: Message };

export const info = (source: string, text: string, more?: Partial<Message>): Message => ({
  severity: "info",
  source,
  text,
  ...more,
});

export const warning = (source: string, text: string, more?: Partial<Message>): Message =>
  info(source, text, { severity: "warning", ...more });

export const error = (source: string, text: string, more?: Partial<Message>): Message =>
  info(source, text, { severity: "error", ...more });

/** `2026-03-02T09:00:00.000000Z` */
export const isoTime = (at: number): string =>
  `${new Date(at / 1000).toISOString().slice(0, 20)}${String(at % 1e6).padStart(6, "0")}Z`;

/** `02-Mar-2026` */
export const dayMonthYear = (at: number): string => new Date(at / 1000).toUTCString().slice(5, 16).replaceAll(" ", "-");
