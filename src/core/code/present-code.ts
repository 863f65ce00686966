/** The code as it is now. */
export interface Code {
  fingerprint: string;
  /** False outside git. */
  tracked: boolean;
  /** It is not known what the code was, so every result counts as being about it. */
  isAnyCode?: boolean;
  /** Whether this is the fingerprint of the files' content alone, which stored decisions may hold. */
  isOfContent?(fingerprint: string): boolean;
  /** Whether the files that were listed for a fingerprint have the same content still, agents' settings aside. */
  hasContentOf?(fingerprint: string): boolean;
  envFiles?: Record<string, string>;
  /** As `worktreeOf` gives it for a run that is made here. */
  worktree?: string;
  changedSince(fingerprint: string): string[];
  /** A file's text, with its secrets masked. Empty if it is gone. */
  textOf?(file: string): string;
}

export const isPresent = (code: Code, fingerprint: string): boolean =>
  Boolean(code.isAnyCode) || fingerprint === code.fingerprint;
