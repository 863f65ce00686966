import type { Budget } from "../budget";

type KeysOf<T> = (item: T) => string[];

/** The positions of the items with one key. Those before `next` are taken. */
interface Queue {
  positions: number[];
  next: number;
}

/** Items that can each be taken once, looked up by key. */
export class MatchQueue<T> {
  private readonly taken = new Set<number>();
  private readonly indexes = new Map<KeysOf<T>, Map<string, Queue>>();

  constructor(private readonly items: T[]) {}

  get isEmpty(): boolean {
    return this.taken.size === this.items.length;
  }

  left(): T[] {
    return this.items.filter((_, position) => !this.taken.has(position));
  }

  /** Takes the first item that has one of the keys, and passes the search's test if there is one. */
  take(keysOf: KeysOf<T>, keys: string[], search?: { fits(item: T): boolean; budget?: Budget }): T | undefined {
    let first = Infinity;
    for (const key of keys) {
      const queue = this.indexBy(keysOf).get(key);
      if (!queue) continue;
      while (this.taken.has(queue.positions[queue.next] ?? -1)) queue.next++;
      for (let index = queue.next; index < queue.positions.length; index++) {
        search?.budget?.spend(1);
        const position = queue.positions[index] ?? 0;
        if (this.taken.has(position) || (search && !search.fits(this.items[position] as T))) continue;
        first = Math.min(first, position);
        break;
      }
    }
    if (first === Infinity) return undefined;
    this.taken.add(first);
    return this.items[first];
  }

  private indexBy(keysOf: KeysOf<T>): Map<string, Queue> {
    const known = this.indexes.get(keysOf);
    if (known) return known;
    const index = new Map<string, Queue>();
    this.items.forEach((item, position) => {
      if (this.taken.has(position)) return;
      for (const key of keysOf(item)) {
        const queue = index.get(key);
        if (queue) queue.positions.push(position);
        else index.set(key, { positions: [position], next: 0 });
      }
    });
    this.indexes.set(keysOf, index);
    return index;
  }
}
