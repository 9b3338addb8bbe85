/** If `most` is below `least`, the result is `least`. */
export const clamp = (value: number, least: number, most: number): number => Math.max(least, Math.min(value, most));
