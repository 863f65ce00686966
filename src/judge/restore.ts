import { applyEdit, type Edit } from "../task/edit";
import { reflow } from "../task/model";
import { readTask, type Reading } from "../task/read";
import { comparable, CONTRACT_LISTS, contractOf, unmatched, type Contract } from "./contract";

function canApply(reading: Reading, edit: Edit): boolean {
  try {
    applyEdit(reading, edit);
    return true;
  } catch {
    return false;
  }
}

/** The next splice that brings a task closer to the approved contract. `original` is the file as it was approved. */
function nextEdit(reading: Reading, approved: Contract, original: Reading): Edit | undefined {
  const present = contractOf(reading.task);
  if (reflow(present.goal ?? "") !== reflow(approved.goal ?? "")) {
    return approved.goal
      ? { kind: "setText", field: "goal", text: approved.goal }
      : { kind: "remove", field: "goal", index: 0 };
  }
  if (present.maxAttempts !== approved.maxAttempts) {
    const field = "maxAttempts";
    return approved.maxAttempts
      ? { kind: "setText", field, text: String(approved.maxAttempts) }
      : { kind: "remove", field, index: 0 };
  }
  for (const field of CONTRACT_LISTS) {
    const [want, have] = [comparable(approved, field), comparable(present, field)];
    const [[missing], [extra]] = [unmatched(want, have), unmatched(have, want)];
    // Adding comes first, so that the new item takes the style and place of the one it replaces.
    const text = approved[field][missing ?? -1];
    const placeable = extra !== undefined && field !== "constraints" ? extra : undefined;
    if (text !== undefined && (extra === undefined || field === "constraints" || field === "stopWhen"))
      return { kind: "add", field, item: { text }, before: placeable };
    if (extra !== undefined) return { kind: "remove", field, index: extra };
  }
  const [want = [], have = []] = [approved, present].map(({ criteria }) => criteria.map(({ text }) => reflow(text)));
  const [[missing = -1], [extra]] = [unmatched(want, have), unmatched(have, want)];
  const item = approved.criteria[missing];
  if (item && extra === missing) {
    // Rewritten in place, so what stands under it stays. Its tick was a claim about the other text.
    const reword: Edit = { kind: "reword", field: "criteria", index: extra, text: item.text };
    const untick: Edit = { kind: "tick", field: "criteria", indexes: [extra], checked: false };
    if (canApply(reading, reword)) return reading.task.criteria[extra]?.checked ? untick : reword;
  }
  if (item)
    return {
      kind: "add",
      field: "criteria",
      item,
      before: missing,
      ownSection: reading.boxesAreCriteria && !original.boxesAreCriteria,
    };
  if (extra !== undefined) return { kind: "remove", field: "criteria", index: extra };
  const checks = new Map<string, (string | null)[]>();
  for (const { text, check } of approved.criteria)
    checks.set(reflow(text), [...(checks.get(reflow(text)) ?? []), check]);
  for (const [index, { text, check }] of present.criteria.entries()) {
    const command = checks.get(reflow(text))?.shift() ?? null;
    if (command !== check) return { kind: "setCheck", field: "criteria", index, command };
  }
  return undefined;
}

/** Splices the approved contract back in. Progress, notes and comments stay where they are. */
export function restoreContract(reading: Reading, approved: Contract, approvedText: string): Reading {
  const original = readTask(approvedText);
  const seen = new Set([reading.text]);
  let result = reading;
  for (let edit = nextEdit(result, approved, original); edit; edit = nextEdit(result, approved, original)) {
    result = applyEdit(result, edit);
    if (seen.has(result.text)) throw new Error("Restoring the contract did not converge. Nothing was written.");
    seen.add(result.text);
  }
  return result;
}
