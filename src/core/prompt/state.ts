// The sections that say how things are: the repository, the runs and what holds the task up.
import { differenceText } from "../approval/wording";
import { homeOfRun, logPath } from "../history/evidence-paths";
import { failedBeforeText } from "../proof/doubts";
import { codeSpan } from "../task/commands";
import { reasonText } from "../verdict/reasons";
import {
  CHANGE_LETTERS,
  FINDING_LABELS,
  overclaims,
  progressOf,
  runResult,
  toSecond,
  verdictLabelForAgent,
} from "../verdict/wording";
import type { Detail } from "./fit";
import { stateOf } from "./item-text";
import { bullets, clipBytes, quoted, section } from "./layout";
import type { PromptSource } from "./options";

export function sentBackSection({ snapshot, texts }: PromptSource, detail: Detail): string[] {
  const { sentBack, ended } = snapshot;
  if (!sentBack || ended) return [];
  const why = clipBytes(quoted(texts.exact(sentBack.why, detail.messageBytes)), detail.messageBytes);
  const since = sentBack.isOpen ? "" : "\n\nThe code has changed since. Make sure that it answers this.";
  return [`# The user sent the work back\n${why}${since}`];
}

/** Such as a pasted issue. It is quoted, since no person approved it and its headings are not the prompt's. */
export function descriptionSection({ snapshot, file, texts }: PromptSource, detail: Detail): string[] {
  const text = snapshot.task.description?.text;
  if (!text) return [];
  const bytes = detail.textBytes * 4;
  // Quoting makes a text longer, so whatever was clipped here is clipped again, and `shown` differs from `whole`.
  const whole = quoted(texts.exact(text, bytes));
  const shown = clipBytes(whole, bytes);
  return section("Description", [shown, shown !== whole && `Read the rest of it in ${file}.`]);
}

export function otherChecksSection({ snapshot, texts }: PromptSource, detail: Detail): string[] {
  const results = new Map(snapshot.verification.map((result) => [result.command, result]));
  const hasPassed = (command: string): number => Number(results.get(command)?.state === "verified");
  const commands = snapshot.definition.verification;
  const ordered =
    commands.length > detail.entries ? commands.toSorted((a, b) => hasPassed(a) - hasPassed(b)) : commands;
  const textOf = (command: string): string => {
    const result = results.get(command);
    const state = result ? texts.line(stateOf(result), detail.textBytes) : "removed from the file";
    return `[${state}] ${codeSpan(texts.exact(command, detail.textBytes))}`;
  };
  return section("Other checks", bullets(ordered, detail.entries, "checks", textOf));
}

export function differencesSection({ snapshot, texts }: PromptSource, detail: Detail): string[] {
  const lines = bullets(snapshot.differences, detail.entries, "changes", (difference) =>
    texts.line(differenceText(difference), detail.textBytes),
  );
  return section("Unapproved changes to the task", lines);
}

export function repositorySection({ snapshot, texts }: PromptSource, detail: Detail): string[] {
  const { repository, changes } = snapshot;
  if (!repository)
    return section("Repository", [
      "Changes are not tracked: this folder is not a git repository, or git cannot read it.",
    ]);
  const { branch, head, base, status } = repository;
  const short = (text: string): string => texts.line(text, detail.textBytes);
  return section("Repository", [
    `On ${texts.line(branch ?? "a detached HEAD", 80)}, ${head ? `at ${head.slice(0, 8)}` : "with no commit yet"}.`,
    status.length > 0 ? "git status:" : "No code is uncommitted.",
    ...bullets(status, detail.files, "entries", short),
    changes.length > 0
      ? `Changed since before the task${base ? ` (\`git diff ${base.slice(0, 8)}\`, plus untracked files)` : ""}:`
      : "Nothing has changed since before the task.",
    ...bullets(changes, detail.files, "files", ({ status, file, added, removed, preexisting }) =>
      short(
        `${CHANGE_LETTERS[status]} ${file} (+${added} -${removed})${preexisting ? ", already changed at approval" : ""}`,
      ),
    ),
  ]);
}

export function findingsSection({ snapshot, texts }: PromptSource, detail: Detail): string[] {
  const lines = bullets(snapshot.findings, detail.entries, "findings", ({ kind, file, line, message, preexisting }) => {
    const text = texts.line(`${FINDING_LABELS[kind]}, ${file}:${line}: ${message}`, detail.textBytes);
    return preexisting ? `${text} (already there at approval)` : text;
  });
  return section("Findings in the diff", lines);
}

/** More passing runs than this are counted, as finished work is. */
const PASSES_LISTED = 5;

export function runsSection({ snapshot, texts, evidenceHome }: PromptSource, detail: Detail): string[] {
  if (snapshot.checklist) return [];
  const runs = [...new Set([...snapshot.criteria, ...snapshot.verification].flatMap(({ run }) => run ?? []))];
  const passed = runs.filter(({ outcome }) => outcome === "passed");
  const failed = runs.filter(({ outcome }) => outcome !== "passed");
  const listsPasses = passed.length <= PASSES_LISTED;
  const excerpts = new Set<string>();
  const lines = bullets([...failed, ...(listsPasses ? passed : [])], detail.entries, "runs", (run) => {
    const command = codeSpan(texts.exact(run.command, detail.textBytes));
    const head = `${command} ${texts.line(runResult(run), detail.textBytes)} at ${toSecond(run.at)}`;
    const old = run.failedBefore.map(({ name }) => name);
    if (run.outcome === "passed")
      return old.length > 0
        ? `${head}\n  ${texts.line(failedBeforeText(old), detail.textBytes)} Leave it, unless a criterion is about it.`
        : head;
    const withLog = `${head}; log ${logPath(run.id, homeOfRun(run, evidenceHome))}`;
    if (!run.excerpt) return withLog;
    if (detail.outputBytes === 0) return `${withLog} (output left out)`;
    if (excerpts.has(run.excerpt)) return `${withLog} (output as above)`;
    excerpts.add(run.excerpt);
    return `${withLog}\n${quoted(texts.exact(run.excerpt, detail.outputBytes), "  ")}`;
  });
  return section("What was run", [
    ...lines,
    !listsPasses && `- ${passed.length} checks passed when they were last run.`,
    runs.length === 0 && "Nothing has been run yet.",
  ]);
}

export function statusSections({ snapshot, texts }: PromptSource, detail: Detail): string[] {
  const { task, checklist, ended, reasons, attempts } = snapshot;
  const short = (text: string): string => texts.line(text, detail.textBytes);
  const headline = checklist && !ended ? progressOf(snapshot).label : verdictLabelForAgent(snapshot);
  return [
    ...section(
      "Blockers",
      bullets(task.blockers, detail.entries, "blockers", ({ text }) => short(text)),
    ),
    ...section("Where it stands", [
      `${texts.line(headline)}.`,
      ...bullets(checklist || ended ? [] : reasons, detail.entries, "reasons", (reason) => short(reasonText(reason))),
      task.status !== null &&
        `Status in the file${overclaims(snapshot) ? " (not proven)" : ""}: ${short(task.status.text)}`,
      attempts.max !== null &&
        `Attempts: ${attempts.used} of ${attempts.max} used. At ${attempts.max}, stop and ask the user.`,
    ]),
  ];
}
