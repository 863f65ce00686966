// The sections that say how things are: the repository, the runs and what holds the task up.
import { differenceText } from "../approval/wording";
import type { ChangedFile } from "../code/repository";
import { count } from "../common/text";
import { homeOfRun, logPath } from "../history/evidence-paths";
import { failedBeforeText } from "../proof/doubts";
import { codeSpan } from "../task/commands";
import { ABOUT_FINDINGS, failureLines, findingsToTell, forAgent } from "../verdict/for-agent";
import { reasonText } from "../verdict/reasons";
import type { Reason } from "../verdict/snapshot";
import {
  CHANGE_LETTERS,
  changedSinceFinishText,
  findingText,
  overclaims,
  progressOf,
  runResult,
  verdictLabel,
} from "../verdict/wording";
import type { Detail } from "./fit";
import { stateOf } from "./item-text";
import { bullets, clipBytes, quoted, section } from "./layout";
import { mayWork } from "./next-step";
import type { PromptSource } from "./options";

const COMMENTS_ALWAYS = 5;

export function sentBackSection({ snapshot, texts }: PromptSource, detail: Detail): string[] {
  const { sentBack, ended } = snapshot;
  if (!sentBack || ended) return [];
  const { comments, isOpen } = sentBack;
  const shown = comments.slice(0, Math.max(COMMENTS_ALWAYS, detail.entries));
  const bytes = Math.max(150, Math.floor(detail.messageBytes / (shown.length + 1)));
  const said = (text: string): string => clipBytes(quoted(texts.exact(text, bytes)), bytes);
  const onLines = shown.map(({ file, line, code, text, hasChanged }) => {
    const lines = texts.exact(code, Math.min(bytes, detail.textBytes)).replace(/^/gm, "    ");
    return `On ${texts.line(file)}:${line}${hasChanged ? ", which has changed since" : ""}:\n${lines}\n${said(text)}`;
  });
  const left = comments.length - shown.length;
  const parts = [
    sentBack.why && said(sentBack.why),
    ...onLines,
    left > 0 && `"taskstate status" lists ${count(left, "more comment")}.`,
    !isOpen && "The code has changed since. Make sure that it answers this.",
  ];
  return [`# The user sent the work back\n${parts.filter(Boolean).join("\n\n")}`];
}

export function otherChecksSection({ snapshot, texts }: PromptSource, detail: Detail): string[] {
  const results = new Map(snapshot.verification.map((result) => [result.command, result]));
  const hasPassed = (command: string): number => Number(results.get(command)?.state === "verified");
  // A command that is some criterion's check as a whole has been named, with its state.
  const named = new Set(snapshot.criteria.flatMap(({ check }) => (check?.tests.length === 0 ? check.command : [])));
  const commands = snapshot.definition.verification.filter((command) => !named.has(command));
  const ordered =
    commands.length > detail.entries ? commands.toSorted((a, b) => hasPassed(a) - hasPassed(b)) : commands;
  const textOf = (command: string): string => {
    const result = results.get(command);
    const state = result ? texts.line(stateOf(result), detail.textBytes) : "removed from the file";
    return `[${state}] ${codeSpan(texts.exact(command, detail.textBytes))}`;
  };
  return section("Other checks, which only have to pass", bullets(ordered, detail.entries, "checks", textOf));
}

export function differencesSection({ snapshot, texts }: PromptSource, detail: Detail): string[] {
  const lines = bullets(snapshot.differences, detail.entries, "changes", (difference) =>
    texts.line(differenceText(difference), detail.textBytes),
  );
  return section("Unapproved changes to the task", lines);
}

export function repositorySection({ snapshot, texts }: PromptSource, detail: Detail): string[] {
  const { repository, changes, commits, changedSinceFinish, awaitedBranch } = snapshot;
  if (awaitedBranch) return [];
  if (!repository)
    return section("Repository", [
      "Changes are not tracked: this folder is not a git repository, or git cannot read it.",
    ]);
  const { branch, head, base, status } = repository;
  const short = (text: string): string => texts.line(text, detail.textBytes);
  const place = `${texts.line(branch ?? "a detached HEAD", 80)}, ${head ? `at ${head.slice(0, 8)}` : "with no commit yet"}`;
  const states = new Map(status.map((line) => [line.slice(3), line.startsWith("??") ? "untracked" : "uncommitted"]));
  const changeText = ({ status, file, added, removed, preexisting }: ChangedFile): string => {
    const facts = [`+${added} -${removed}`, states.get(file), preexisting && "already changed at approval"];
    return short(`${CHANGE_LETTERS[status]} ${file} (${facts.filter(Boolean).join(", ")})`);
  };
  const command = base && `\`git diff ${base.slice(0, 8)}\``;
  const how = repository.holdsOthersWork
    ? `${command} also shows what other tasks have finished`
    : `${command}, plus untracked files`;
  return section("Repository", [
    `${changedSinceFinish ? "It was finished on" : "On"} ${place}.`,
    changes.length > 0 ? `The task's changes${base ? ` (${how})` : ""}:` : "No code has changed since before the task.",
    ...bullets(changes, detail.files, "files", changeText),
    snapshot.sharesChanges &&
      changes.length > 0 &&
      "Another task shares this checkout, so some of these may be its work. Leave that as it is.",
    commits.length > 0 && "Its commits, the newest first:",
    ...bullets(commits, Math.min(detail.entries, 10), "commits", ({ id, subject }) =>
      short(`${id.slice(0, 8)} ${subject}`),
    ),
  ]);
}

export function findingsSection({ snapshot, texts }: PromptSource, detail: Detail): string[] {
  const findings = findingsToTell(snapshot);
  const lines = bullets(findings, detail.entries, "findings", (finding) =>
    texts.line(forAgent(findingText(finding)), detail.textBytes),
  );
  return section("Findings", [lines.length > 0 && mayWork(snapshot) && ABOUT_FINDINGS, ...lines]);
}

/** A pass is said beside its criterion, so only failures are left to tell. */
export function runsSection({ snapshot, texts, evidenceHome }: PromptSource, detail: Detail): string[] {
  if (snapshot.checklist) return [];
  const results = [...snapshot.criteria, ...snapshot.verification];
  const failed = [...new Set(results.flatMap(({ run }) => (run && run.outcome !== "passed" ? run : [])))];
  const said = new Set<string>();
  const lines = bullets(failed, detail.entries, "runs", (run) => {
    const command = codeSpan(texts.exact(run.command, detail.textBytes));
    const head = `${command} ${texts.line(runResult(run), detail.textBytes)}; log ${logPath(run.id, homeOfRun(run, evidenceHome))}`;
    const output = failureLines(run).join("\n");
    if (!output) return head;
    if (detail.outputBytes === 0) return `${head} (output left out)`;
    if (said.has(output)) return `${head} (output as above)`;
    said.add(output);
    return `${head}\n${quoted(texts.exact(output, detail.outputBytes), "  ")}`;
  });
  const old = new Set(
    results.flatMap(({ run }) => (run?.outcome === "passed" ? run.failedBefore.map(({ name }) => name) : [])),
  );
  const lastWords =
    failed.length > 0 && snapshot.loop?.rounds.findLast(({ work }) => work?.outcome === "finished")?.work?.lastWords;
  return section("What failed last", [
    ...lines,
    lastWords && `The last agent said: ${texts.line(lastWords, detail.textBytes)}`,
    old.size > 0 &&
      `- ${texts.line(failedBeforeText([...old]), detail.textBytes)} Leave it, unless a criterion is about it.`,
  ]);
}

/** The criteria, the checks and the findings have said the others. */
const isUnsaid = (reason: Reason): boolean =>
  !("criteria" in reason || "command" in reason) &&
  !["findings", "attempts_used", "unapproved", "contract_changed"].includes(reason.code);

export function statusSections({ snapshot, texts }: PromptSource, detail: Detail): string[] {
  const { task, checklist, ended, reasons, attempts, changedSinceFinish } = snapshot;
  const short = (text: string): string => texts.line(text, detail.textBytes);
  const headline = checklist && !ended ? progressOf(snapshot).label : forAgent(verdictLabel(snapshot));
  const status = task.status?.text ?? "";
  return [
    ...section(
      "Blockers",
      bullets(task.blockers, detail.entries, "blockers", ({ text }) => short(text)),
    ),
    ...section("Where it stands", [
      `${texts.line(headline)}.`,
      changedSinceFinish !== null && short(changedSinceFinishText(changedSinceFinish)),
      ...bullets(checklist || ended ? [] : reasons.filter(isUnsaid), detail.entries, "reasons", (reason) =>
        short(reasonText(reason)),
      ),
      !ended &&
        !/^(?:active|in.progress)?$/i.test(status) &&
        `Status in the file${overclaims(snapshot) ? " (not proven)" : ""}: ${short(status)}`,
      attempts.max !== null &&
        !ended &&
        `Attempts: ${attempts.used} of ${attempts.max} used. At ${attempts.max}, stop and ask the user.`,
    ]),
  ];
}
