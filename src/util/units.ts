// How numbers are written for people, on screen and in reports alike.

export const formatCount = (count: number): string => String(count).replace(/\B(?=(\d{3})+$)/g, ",");

export const plural = (count: number, noun: string, many = `${noun}s`): string =>
  `${formatCount(count)} ${count === 1 ? noun : many}`;

export function formatDuration(ms: number): string {
  if (ms < 9.95) return `${Number(ms.toFixed(ms < 1 ? 2 : 1))} ms`;
  if (ms < 999.5) return `${Math.round(ms)} ms`;
  if (ms < 59_950) return `${(ms / 1000).toFixed(ms < 9995 ? 2 : 1)} s`;
  const seconds = Math.round(ms / 1000);
  if (seconds < 3600) return `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
  return `${Math.floor(seconds / 3600)} h ${Math.floor((seconds % 3600) / 60)} min`;
}

/** At most six characters below 100 hours, for a narrow column: `1m12s` for `1 min 12 s`. */
export const shortDuration = (ms: number): string =>
  ms < 59_950 ? formatDuration(ms) : formatDuration(ms).replaceAll("min", "m").replaceAll(" ", "");
