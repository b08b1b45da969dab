/** How many items of a sorted list are no greater than the value. */
export function countUpTo<T extends number | string>(sorted: readonly T[], value: T): number {
  let low = 0;
  for (let high = sorted.length; low < high; ) {
    const middle = (low + high) >>> 1;
    if ((sorted[middle] as T) <= value) low = middle + 1;
    else high = middle;
  }
  return low;
}
