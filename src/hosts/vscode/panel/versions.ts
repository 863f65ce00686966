/** Stands for the code of the window's own tasks, where a worktree is named by its root. */
export const THIS_WINDOW = "";

/** An edit to anything in a worktree. */
export const wholeWorktreeEdit = (root: string): Map<string, string[]> => new Map([[root, [root]]]);

const CHANGES_KEPT = 20;

export interface Version {
  stored: number;
  codeVersion: number;
  /** The paths that were edited between an earlier `codeVersion` and this one. Undefined if anything may have been. */
  editedSince: (earlier: number) => string[] | undefined;
}

/** Counts what may have changed, so that an edit in one worktree has only that one judged again. */
export class Versions {
  /** Task files, histories, decisions and locks. */
  stored = 0;
  private count = 1;
  private everywhere = 1;
  /** By checkout, its last edits since all the code was to be read again. */
  private readonly edits = new Map<string, { before: number; version: number; paths: string[] }[]>();

  /** `edited` has the paths by checkout. Without it, the code may have changed anywhere. */
  codeChanged(edited?: Map<string, string[]>): void {
    const version = ++this.count;
    if (!edited) {
      this.everywhere = version;
      this.edits.clear();
    }
    for (const [root, paths] of edited ?? []) {
      const edit = { before: this.of(root).codeVersion, version, paths };
      this.edits.set(root, [...(this.edits.get(root) ?? []), edit].slice(-CHANGES_KEPT));
    }
  }

  of(root = THIS_WINDOW): Version {
    const edits = this.edits.get(root) ?? [];
    return {
      stored: this.stored,
      codeVersion: edits.at(-1)?.version ?? this.everywhere,
      editedSince(earlier) {
        const first = edits.findIndex(({ before }) => before === earlier);
        return first < 0 ? undefined : [...new Set(edits.slice(first).flatMap(({ paths }) => paths))];
      },
    };
  }
}
