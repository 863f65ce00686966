import type { Difference } from "../approval/contract";
import type { Found } from "../findings/change";
import type { ProvenResult } from "../verdict/snapshot";

export const WEIGHTS = ["unreadable", "failed", "review", "note"] as const;
export type Weight = (typeof WEIGHTS)[number];

export type Subject =
  | { code: "problem"; message: string }
  | { code: "deleted" | "replaced" | "cancelled" | "new" | "says_finished" | "nothing_proven" | "only_plans" }
  | { code: "no_proof" | "own_test_files" | "no_change" }
  | { code: "moved"; from: string }
  | { code: "other_folder"; from: string; to: string }
  | { code: "differs"; difference: Difference }
  | { code: "no_check"; number: number; text: string; isTicked: boolean }
  | { code: "weak_proof"; number: number }
  | { code: "not_passed"; command: string; result: ProvenResult }
  | { code: "finding"; finding: Pick<Found, "kind" | "message"> };

/** Something that the gate has to say. Its file is from the repository's root. */
export type Remark = Subject & { weight: Weight; file: string; line: number };

/** What a remark does to the job, the gravest first. A person's review answers only `review`. */
export const gravestOf = (remarks: Remark[]): Weight =>
  WEIGHTS.find((weight) => remarks.some((remark) => remark.weight === weight)) ?? "note";
