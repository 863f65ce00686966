export interface ChangedFile {
  file: string;
  status: "added" | "modified" | "deleted";
  added: number;
  removed: number;
  /** It does the judging: a test, a fixture or a runner's settings. */
  isTest: boolean;
  preexisting: boolean;
}

export interface Repository {
  root: string;
  branch: string | null;
  head: string | null;
  /** The commit that changes are measured from; null before the first commit. */
  base: string | null;
  /** Lines as in `git status --short`. */
  status: string[];
  /** Files with unresolved merge conflicts. */
  conflicts: string[];
  /** The history does not reach back to where the task began, so changes may be missing. */
  historyTooShort: boolean;
  /** Git's own diff from the base also has work that other tasks finished. */
  holdsOthersWork?: boolean;
}

export interface TaskCommit {
  id: string;
  subject: string;
}
