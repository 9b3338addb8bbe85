/** Shares rows between panes or lanes: each gets what it wants or an equal part, and `favoured` a triple part. */
export function shareRows(wants: readonly number[], rows: number, favoured = -1): number[] {
  const shares = wants.map(() => 0);
  const claim = (index: number): number => shares[index] / (index === favoured ? 3 : 1);
  for (let left = rows; left > 0; left--) {
    const [neediest] = [...wants.keys()].filter((i) => shares[i] < wants[i]).sort((a, b) => claim(a) - claim(b));
    if (neediest === undefined) break;
    shares[neediest]++;
  }
  return shares;
}
