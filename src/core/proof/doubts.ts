import { clip } from "../common/text";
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
    case "not_run":
      return `${what || "it did not run there"}.`;
  }
}

/** Follows "passes without the change". */
export function whyItPasses({ why, detail }: Baseline): string {
  if (why === "may_see_change") return `The copy may still have the new code: ${clip(detail ?? "", 300)}.`;
  if (why !== "no_code_changed")
    return 'It needs a test that fails first. If it is meant to pass before too, write "guard: yes" under its check.';
  return detail
    ? `Only tests have changed: ${detail}. If one of them is code, say so under "test files".`
    : "No code has changed since before the task.";
}
