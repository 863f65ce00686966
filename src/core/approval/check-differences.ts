import type { DefinedCriterion, Difference } from "./definition";

// The panel bundles this file, so it imports no library.

export function checkDifferences(from: DefinedCriterion, to: DefinedCriterion): Difference[] {
  const { text } = from;
  if (from.check !== to.check) return [{ code: "check_changed", text, from: from.check, to: to.check }];
  const differences: Difference[] = [];
  if (from.tests.toSorted().join("\n") !== to.tests.toSorted().join("\n"))
    differences.push({ code: "tests_changed", text, from: from.tests, to: to.tests });
  if (from.guard !== to.guard) differences.push({ code: "guard_changed", text, to: to.guard });
  return differences;
}
