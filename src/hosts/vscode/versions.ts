/** Stands for the code of the window's own tasks, where a worktree is named by its root. */
export const THIS_WINDOW = "";

/** Counts what may have changed, so that an edit in one worktree has only that one judged again. */
export class Versions {
  /** Task files, histories, decisions and locks. */
  stored = 0;
  private count = 1;
  private everywhere = 1;
  private readonly byCheckout = new Map<string, number>();

  /** Without `checkouts`, the code may have changed anywhere. */
  codeChanged(checkouts?: string[]): void {
    const version = ++this.count;
    if (!checkouts) this.everywhere = version;
    for (const root of checkouts ?? []) this.byCheckout.set(root, version);
  }

  of(root = THIS_WINDOW): { stored: number; codeVersion: number } {
    return { stored: this.stored, codeVersion: Math.max(this.everywhere, this.byCheckout.get(root) ?? 0) };
  }
}
