/** How many of the sorted items lie at or before `offset`. */
export function countUpTo<T>(sorted: T[], offset: number, offsetOf: (item: T) => number): number {
  let low = 0;
  let high = sorted.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (offsetOf(sorted[middle] as T) <= offset) low = middle + 1;
    else high = middle;
  }
  return low;
}

export function countEach(words: Iterable<string>): Map<string, number> {
  const counts = new Map<string, number>();
  for (const word of words) counts.set(word, (counts.get(word) ?? 0) + 1);
  return counts;
}

/** Computes once for each object. */
export function memoize<K extends object, V>(compute: (key: K) => V): (key: K) => V {
  const known = new WeakMap<K, V>();
  return (key) => {
    if (!known.has(key)) known.set(key, compute(key));
    return known.get(key) as V;
  };
}

/** The indexes of the items in `items` that `others` lacks, counting repeats. */
export function unmatched(items: string[], others: string[]): number[] {
  const left = countEach(others);
  return items.flatMap((item, index) => {
    const count = left.get(item) ?? 0;
    left.set(item, count - 1);
    return count > 0 ? [] : [index];
  });
}

/** The items of `items` that `others` has no partner for, counting repeats. */
export function surplus<T>(items: T[], others: T[], key: (item: T) => string): T[] {
  return unmatched(items.map(key), others.map(key)).flatMap((index) => items[index] ?? []);
}

/** An item is listed under each of its keys. */
export function groupBy<T>(items: T[], keysOf: (item: T) => string | string[]): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    for (const key of [keysOf(item)].flat()) {
      const group = groups.get(key);
      if (group) group.push(item);
      else groups.set(key, [item]);
    }
  }
  return groups;
}

export const hasSameItems = <T>(one: T[], other: T[]): boolean =>
  one.length === other.length && one.every((item, index) => item === other[index]);
