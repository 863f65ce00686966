import { clip, listed } from "../common/text";
import type { Baseline, Doubt } from "../history/events";

/** Ends a sentence such as "It is not known whether this fails without the change: ". */
export function doubtText(doubt: Doubt, detail: string | null): string {
  const what = clip(detail ?? "", 300).replace(/\.$/, "");
  switch (doubt) {
    case "no_git":
      return "this folder is not a git repository.";
    case "no_base":
      return "there is no commit from before the task.";
    case "no_copy":
      return `a copy of the project could not be made (${what.replace(/^Could not make (?:a copy of the project|the scratch copy): /, "")}).`;
    case "broken_copy":
      return `in a copy of the project the check fails even with the change (${what}).`;
    case "mixed_file":
      return `${what} holds both the change and its tests. A test in a file of its own can be run without the change.`;
    case "test_vanished":
      return `"${what}" fails there, but with the change it is skipped or does not run at all.`;
    case "may_see_change":
      return `it passes in a copy with the old code, but that may not be all old: ${what}.`;
    case "only_loading":
      return `there its tests only fail to load, as any test of a new name would, and ${what}.`;
    case "shares_check":
      return `it shares its check with ${what}, and without the change that names no failing test.`;
    case "names_no_tests":
      return detail
        ? "it shares its check with another, and names no tests of its own."
        : "it names no tests of its own, and the changes so far may be another task's.";
    case "shares_tests":
      return `each of its tests that needs the change is evidence for ${what}. If it only has to go on passing, a person marks it with "guard: yes".`;
    case "not_run":
      return `${what || "it did not run there"}.`;
  }
}

const OR_GUARD = 'If it holds without that code too, a person marks it with "guard: yes".';
const OTHER_KIND =
  'If it is meant to pass before too, a person marks it with "guard: yes", or gives the task another kind.';

/** Follows "passes without the change". */
export function whyItPasses({ why, detail, evidence }: Baseline): string {
  const what = clip(detail ?? "", 300);
  if (why === "new_code_unneeded")
    return evidence?.length
      ? `No test with its names needs ${what || "the new code"}. Others do: ${quotedNames(evidence)}. ${OR_GUARD}`
      : `No test of it needs ${what || "the new code"}. It needs one that calls that code and checks the result.`;
  if (why === "only_comments") return `Only comments or spacing have changed, in ${what}.`;
  if (why === "passed" && detail) return `Its names pick none of the tests that need the change: ${what}.`;
  if (why === "passed") return `It needs a test that fails first. ${OTHER_KIND}`;
  if (!detail) return "No code has changed since before the task.";
  return `Only tests or their settings have changed: ${what}. If that is the whole job, a person gives the task the kind "tests" or "chore".`;
}

export const quotedNames = (names: string[], most = 3): string =>
  listed(
    names.map((name) => `"${clip(name, 160)}"`),
    most,
  );

export const failedBeforeText = (names: string[]): string =>
  `${quotedNames(names)} failed before the task too, and still ${names.length > 1 ? "fail" : "fails"}.`;
