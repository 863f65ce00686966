export const FINDING_KINDS = [
  "out_of_scope",
  "dependency",
  "weakened_test",
  "shallow_repair",
  "repeated_attempt",
  "unproven",
  "flaky",
  "disputed",
] as const;

export type FindingKind = (typeof FINDING_KINDS)[number];

export interface Finding {
  id: string;
  kind: FindingKind;
  /** From the repository's root. */
  file: string;
  /** All that it is about, where that is more than `file`. */
  files?: string[];
  line: number;
  message: string;
  /** The run whose log shows it. */
  run: number | null;
  /** It was already there at the first approval, so it may be someone else's. */
  preexisting: boolean;
  /** The ids of what it joins. Each stays accepted for as long as it is unchanged. */
  parts?: string[];
}
