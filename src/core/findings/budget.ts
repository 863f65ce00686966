class OverBudget extends Error {}

/** Bounds work that a strange input could make grow faster than its size. Whoever sets one says when it ran out. */
export class Budget {
  constructor(private left: number) {}

  spend(steps: number): void {
    this.left -= Math.max(0, steps);
    if (this.left < 0) throw new OverBudget();
  }
}

/** The result, or undefined if the work ran out of its budget or of stack. */
export function withinBudget<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (error instanceof OverBudget || error instanceof RangeError) return undefined;
    throw error;
  }
}
