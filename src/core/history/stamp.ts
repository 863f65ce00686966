// What the events of a loop share with the others.

export type Verdict = "in_progress" | "needs_review" | "hand_back" | "done";

export interface Stamp {
  at: string;
  /** Grows from each event to the next, even when the clock is set back. */
  order: number;
  /** Set on what another worktree stored. For evidence, it leads from the task's folder to the one that has it. */
  elsewhere?: string;
}
