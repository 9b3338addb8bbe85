const UNITS = { GB: 1e9, MB: 1e6, kB: 1e3 };

/** Gives NaN for what is not a size. */
export function parseSize(text: string): number {
  const unit = Object.entries(UNITS).find(([name]) => text.toLowerCase().endsWith(name.toLowerCase()));
  return unit ? Number(text.slice(0, -2)) * unit[1] : Number.NaN;
}

export function formatSize(bytes: number): string {
  const [name, unit] = Object.entries(UNITS).find(([, unit]) => bytes >= unit) ?? ["B", 1];
  return `${Number((bytes / unit).toPrecision(3))} ${name}`;
}
