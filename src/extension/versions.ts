/** Stands for the code of the window's own tasks, where a worktree is named by its root. */
export const THIS_WINDOW = "";

export interface Version {
  stored: number;
  codeVersion: number;
}

/** Counts what may have changed, so that an edit in one worktree has only that one judged again. */
export class Versions {
  /** Task files, histories, decisions and locks. */
  stored = 0;
  private everywhere = 1;
  private readonly byCheckout = new Map<string, number>();

  /** With no roots, the code may have changed anywhere. */
  codeChanged(roots?: string[]): void {
    if (!roots) this.everywhere++;
    for (const root of roots ?? []) this.byCheckout.set(root, (this.byCheckout.get(root) ?? 0) + 1);
  }

  of(root = THIS_WINDOW): Version {
    return { stored: this.stored, codeVersion: this.everywhere + (this.byCheckout.get(root) ?? 0) };
  }
}
