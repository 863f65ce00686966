// The panel bundles this file, so it imports no library.

export type CheckDifference =
  | { code: "check_changed"; text: string; from: string | null; to: string | null }
  | { code: "tests_changed"; text: string; from: string[]; to: string[] }
  | { code: "guard_changed"; text: string; to: boolean };

interface Checked {
  text: string;
  check: string | null;
  tests: string[];
  guard: boolean;
}

export function checkDifferences(from: Checked, to: Checked): CheckDifference[] {
  const { text } = from;
  if (from.check !== to.check) return [{ code: "check_changed", text, from: from.check, to: to.check }];
  const differences: CheckDifference[] = [];
  if (from.tests.toSorted().join("\n") !== to.tests.toSorted().join("\n"))
    differences.push({ code: "tests_changed", text, from: from.tests, to: to.tests });
  if (from.guard !== to.guard) differences.push({ code: "guard_changed", text, to: to.guard });
  return differences;
}
