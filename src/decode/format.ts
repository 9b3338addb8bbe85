// What a record's header tells: its format and its severity.

export type Format = "klog" | "json" | "audit" | "zap" | "logrus" | "go" | "e2e" | "kernel" | "plain";

export const SEVERITIES = ["info", "warning", "error", "fatal"] as const;
export type Severity = (typeof SEVERITIES)[number];
