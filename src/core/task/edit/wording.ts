import type { Change, EditableField } from "./change";

// The panel bundles this file, so it imports no library.

export const FIELD_LABELS: Record<EditableField, string> = {
  title: "Title",
  goal: "Goal",
  nextStep: "Next step",
  maxAttempts: "Attempt limit",
  criteria: "Criterion",
  steps: "Step",
  verification: "Check",
  constraints: "Constraint",
  stopWhen: "Reason to stop",
  blockers: "Blocker",
  allow: "Allowed path",
  forbid: "Forbidden path",
  inputs: "Path that the checks read",
  testFiles: "Path of tests",
  junit: "Path of JUnit reports",
  failedAttempts: "Failed attempt",
};

/** What a change did, as it stands beside Undo. */
export function changeLabel({ field, was, to, moveTo }: Change): string {
  if (moveTo !== undefined) return `${FIELD_LABELS[field]} moved`;
  if (!to) return `${FIELD_LABELS[field]} removed`;
  return `${FIELD_LABELS[field]} ${was ? "changed" : "added"}`;
}
