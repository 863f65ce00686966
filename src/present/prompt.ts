import type { ProvenResult, Snapshot } from "../judge/snapshot";
import { codeSpan } from "../task/commands";
import { reflow } from "../task/model";
import { clip } from "../task/text";
import { attemptText } from "./attempts";
import { differenceText } from "./contract-text";
import { failuresOf, failureText, notesOn } from "./proof";
import { reasonText } from "./reasons";
import type { Mask } from "./secrets";
import {
  CHANGE_LETTERS,
  FINDING_LABELS,
  logPath,
  outdatedText,
  overclaims,
  runResult,
  STATE_LABELS,
  stateLabel,
  titleOf,
  toSecond,
  verdictLabelForAgent,
} from "./wording";

const PROMPT_BYTES = 8000;

/** How much to say. Each row is tried in turn until the prompt fits; the contract itself never shrinks. */
interface Detail {
  output: number;
  files: number;
  items: number;
  text: number;
}
const DETAILS: Detail[] = [
  { output: 900, files: 30, items: 30, text: 700 },
  { output: 400, files: 15, items: 20, text: 400 },
  { output: 160, files: 8, items: 12, text: 220 },
  { output: 0, files: 4, items: 8, text: 140 },
  { output: 0, files: 0, items: 3, text: 90 },
];

export interface PromptOptions {
  /** The task file as the agent should name it. */
  file: string;
  mask: Mask;
  /** How this agent reaches Task State, where that is known. */
  tools?: string;
}

const section = (title: string, lines: (string | false | undefined)[]): string[] => {
  const body = lines.filter(Boolean);
  return body.length > 0 ? [`## ${title}\n${body.join("\n")}`] : [];
};

function bullets(lines: string[], most: number, what: string, keep: "first" | "last" = "first"): string[] {
  const kept = keep === "first" ? lines.slice(0, most) : lines.slice(Math.max(0, lines.length - most));
  const left = lines.length - kept.length;
  return [
    ...kept.map((line) => `- ${line}`),
    ...(left > 0 ? [`- (${left} ${keep === "last" ? "older" : "more"} ${what} left out)`] : []),
  ];
}

function stateOf(result: ProvenResult): string {
  const { state, isCurrent, changed } = result;
  if ((state === "failed" || state === "setup_failed") && !isCurrent)
    return `${STATE_LABELS[state]}, before the latest edit`;
  return state === "stale" ? outdatedText(changed) : stateLabel(result);
}

function contractSections(snapshot: Snapshot, detail: Detail): string[] {
  const { effectiveContract } = snapshot;
  const states = new Map(
    snapshot.criteria.map((criterion) => [`${reflow(criterion.text)}\n${criterion.check?.command ?? ""}`, criterion]),
  );
  const criteria = effectiveContract.criteria.map(({ text, check, tests, guard }, index) => {
    const own = snapshot.criteria[index];
    const found =
      own?.text === text && (own.check?.command ?? null) === check
        ? own
        : states.get(`${reflow(text)}\n${check ?? ""}`);
    const label = found ? `${found.number}. [${stateOf(found)}]` : "- [changed or removed in the file]";
    const notes = found && detail.output > 0 ? notesOn(found).map((note) => clip(note, detail.text)) : [];
    return [
      `${label} ${reflow(text)}`,
      ...(check ? [`check: ${codeSpan(check)}`] : []),
      ...(tests.length > 0 ? [`tests whose names contain: ${tests.map(codeSpan).join(", ")}`] : []),
      ...(guard ? ["passes before the change too"] : []),
      ...notes,
    ].join("\n   ");
  });
  const commands = effectiveContract.verification.map((command) => {
    const found = snapshot.verification.find((item) => item.command === command);
    return `- [${found ? stateOf(found) : "removed from the file"}] ${codeSpan(command)}`;
  });
  return [
    ...section("Constraints", [
      ...effectiveContract.constraints.map((text) => `- ${reflow(text)}`),
      effectiveContract.allow.length > 0 && `- Change only: ${effectiveContract.allow.map(codeSpan).join(", ")}`,
      effectiveContract.forbid.length > 0 && `- Do not change: ${effectiveContract.forbid.map(codeSpan).join(", ")}`,
    ]),
    ...section("Acceptance criteria", criteria),
    ...section("Other checks", commands),
    ...section(
      "Stop and ask the user when",
      effectiveContract.stopWhen.map((text) => `- ${reflow(text)}`),
    ),
  ];
}

/** Such as a pasted issue. It is quoted, since no person approved it and its headings are not the prompt's. */
function descriptionSection({ task }: Snapshot, { file, mask }: PromptOptions, detail: Detail): string[] {
  if (!task.description) return [];
  const whole = mask(task.description.text);
  const shown = clip(whole, detail.text * 3);
  return section("Description", [shown.replace(/^/gm, "> "), shown !== whole && `Read the rest of it in ${file}.`]);
}

function repositorySection({ repository, changes }: Snapshot, detail: Detail): string[] {
  if (!repository)
    return section("Repository", [
      "Changes are not tracked: this folder is not a git repository, or git cannot read it.",
    ]);
  const { branch, head, base, status } = repository;
  const diff = changes.map(({ status, file, added, removed, preexisting }) =>
    clip(
      `${CHANGE_LETTERS[status]} ${reflow(file)} (+${added} -${removed})${preexisting ? ", already changed at approval" : ""}`,
      detail.text,
    ),
  );
  return section("Repository", [
    `On ${clip(branch ?? "a detached HEAD", 80)}, ${head ? `at ${head.slice(0, 8)}` : "with no commit yet"}.`,
    status.length > 0 ? "git status:" : "git status: clean.",
    ...bullets(
      status.map((line) => clip(reflow(line), detail.text)),
      detail.files,
      "entries",
    ),
    diff.length > 0
      ? `Changed since before the task${base ? ` (\`git diff ${base.slice(0, 8)}\`, plus untracked files)` : ""}:`
      : "Nothing has changed since before the task.",
    ...bullets(diff, detail.files, "files"),
  ]);
}

function runsSection(snapshot: Snapshot, detail: Detail): string[] {
  const runs = [...new Set([...snapshot.criteria, ...snapshot.verification].flatMap(({ run }) => run ?? []))];
  const lines = runs
    .sort((a, b) => Number(a.outcome === "passed") - Number(b.outcome === "passed"))
    .map((run, index) => {
      const head = `${codeSpan(clip(run.command, detail.text))} ${runResult(run)} at ${toSecond(run.at)}`;
      if (run.outcome === "passed") return head;
      const withLog = `${head}; log ${logPath(run.id)}`;
      if (!run.excerpt) return withLog;
      if (detail.output === 0) return `${withLog} (output left out)`;
      if (runs.slice(0, index).some(({ excerpt }) => excerpt === run.excerpt)) return `${withLog} (output as above)`;
      return `${withLog}\n${clip(run.excerpt, detail.output).replace(/^/gm, "  > ")}`;
    });
  return section(
    "What was run",
    lines.length > 0 ? bullets(lines, detail.items, "runs") : ["Nothing has been run yet."],
  );
}

/** A prompt that a person pastes before approving, or before writing criteria, is still a request to work. */
const mayWork = ({ next, verdict }: Snapshot): boolean =>
  next.actor === "agent" ||
  (verdict === "in_progress" && (next.action === "approve" || next.action === "add_criteria"));

function howToTest({ hasCommands, next }: Snapshot): string {
  if (!hasCommands) return "Test the change";
  return next.action === "approve"
    ? "Rerun the checks (no person has approved them yet, so ask first)"
    : "Rerun the checks";
}

function instructions(snapshot: Snapshot, { file, tools }: PromptOptions): string[] {
  if (!snapshot.ended && snapshot.next.action === "finish" && snapshot.sentBack)
    return [
      "Read the diff. If it does not yet answer what the user asks at the top, change it and run the checks.",
      "Then report how the change answers them, and how it was proven.",
    ];
  if (snapshot.ended || snapshot.next.action === "finish")
    return ["Make no edit. Restate the goal and report what was changed and how it was proven."];
  if (!mayWork(snapshot)) {
    return [
      "Only a person can move this task on. Make no edit.",
      "Restate the goal, then report what changed, the exact results, what remains, and the decision that you need.",
    ];
  }
  return [
    "1. Restate the goal in one sentence.",
    "2. Read the diff before you edit.",
    "3. Make one change that is not a failed attempt.",
    `4. ${howToTest(snapshot)} and report the exact result. If a fix failed, record it under failed attempts in ${file}.`,
    snapshot.effectiveContract.requiresProof
      ? "Proof is required. Once the checks pass, each is run without your change and has to fail there, unless it is marked as passing before the change too. The tests are also run as they were approved, and have to pass. So write the failing test first."
      : "",
    "Do not edit the goal, criteria, checks or limits, and do not weaken a test. Adding a test that fails first is not a failed attempt. A tick proves nothing: the task is done only when every criterion has passed its check or is confirmed by a person.",
    tools ?? "",
  ];
}

function nextStep(snapshot: Snapshot): string {
  const { task, criteria, verification, next } = snapshot;
  if (next.action === "finish" && snapshot.sentBack)
    return "Make sure that the change answers the user's words at the top, then report to them.";
  if (!mayWork(snapshot)) return "Report to the user, and stop.";
  if (next.action === "answer_send_back")
    return "Change the work as the user asks at the top, then run the checks. If you disagree, stop and tell the user why.";
  if (next.action === "resolve_conflicts") return "Resolve the merge conflicts, then run the checks.";
  if (next.action === "write_failing_test") {
    const numbers = snapshot.reasons.flatMap((reason) => (reason.code === "needs_test" ? reason.criteria : []));
    return `Write a test for criterion ${numbers.join(", ")} that fails without the change, and make it pass. The finding says what is wrong so far. If nothing could fail, stop and ask: only the user can mark it as passing before the change too.`;
  }
  const hasRun = [...criteria, ...verification].some(({ run }) => run);
  const planned = task.nextStep?.text ?? task.steps.find(({ checked }) => !checked)?.text;
  if (next.action === "run_checks" && hasRun)
    return `Run the checks on the code as it is now.${planned ? ` If work remains: ${planned}` : ""}`;
  // Where criteria share a run, its failure is one criterion's only if that criterion's own tests fail.
  const failing =
    criteria.find(({ ownTests }) => ownTests?.code === "failed") ?? criteria.find(({ state }) => state === "failed");
  const [failure] = failing?.ownTests ? failuresOf(failing) : [];
  if (failing && failure)
    return `Meet criterion ${failing.number}, whose test fails. ${failureText(failure)}${planned ? ` The plan was: ${planned}` : ""}`;
  if (planned) return planned;
  const failingCommand = verification.find(({ state }) => state === "failed");
  if (failingCommand && !failing) return `Make ${codeSpan(failingCommand.command)} pass.`;
  const open = failing ?? criteria.find(({ state, check }) => state === "open" || (check && state !== "verified"));
  return open ? `Meet criterion ${open.number}: ${open.text}` : "Report where the task stands.";
}

function compose(snapshot: Snapshot, options: PromptOptions, detail: Detail, withContract: boolean): string {
  const { attempts, effectiveContract, contract, task } = snapshot;
  // Masking comes before clipping, which could cut a secret to a shape that no pattern knows.
  const short = (text: string): string => clip(reflow(options.mask(text)), detail.text);
  const whose = { unapproved: "", approved: " (approved)", changed: " (as approved; the file has been changed since)" }[
    contract
  ];
  const goal = reflow(effectiveContract.goal ?? task.title?.text ?? "No goal is written down. Ask the user for it.");
  const origins = { file: "", deleted: " (deleted from the file)", unwritten: " (not written up)" };
  const failed = snapshot.failedAttempts
    .map(attemptText)
    .map(
      ({ change, result, origin }) =>
        `${short(change)}${origins[origin]}${result ? `\n  result: ${short(result)}` : ""}`,
    );
  const findings = snapshot.findings.map(
    ({ kind, file, line, message, preexisting }) =>
      short(`${FINDING_LABELS[kind]}, ${file}:${line}: ${message}`) +
      (preexisting ? " (already there at approval)" : ""),
  );
  const { sentBack, ended } = snapshot;
  const since = sentBack?.isOpen ? "" : "\n\nThe code has changed since. Make sure that it answers this.";
  return [
    ...(sentBack && !ended
      ? [`# The user sent the work back\n${clip(options.mask(sentBack.why), 2000).replace(/^/gm, "> ")}${since}`]
      : []),
    `# Goal${whose}\n${withContract ? goal : clip(options.mask(goal), 900)}`,
    `You are resuming "${short(titleOf(snapshot))}". Its state is kept in ${options.file}.`,
    ...descriptionSection(snapshot, options, detail),
    ...(withContract
      ? contractSections(snapshot, detail)
      : section("Criteria and checks", [
          `The criteria, checks and constraints are too long for this prompt and are left out. Read the whole task in ${options.file} before anything else.`,
        ])),
    ...section(
      "Unapproved changes to the task",
      bullets(snapshot.differences.map(differenceText).map(short), detail.items, "changes"),
    ),
    ...repositorySection(snapshot, detail),
    ...section("Findings in the diff", bullets(findings, detail.items, "findings")),
    ...runsSection(snapshot, detail),
    ...section("Failed attempts: do not retry these", bullets(failed, detail.items, "attempts", "last")),
    ...section(
      "Blockers",
      bullets(
        task.blockers.map(({ text }) => short(text)),
        detail.items,
        "blockers",
      ),
    ),
    ...section("Where it stands", [
      !snapshot.checklist && `${verdictLabelForAgent(snapshot)}.`,
      ...(snapshot.checklist || snapshot.ended
        ? []
        : bullets(snapshot.reasons.map(reasonText).map(short), detail.items, "reasons")),
      task.status !== null &&
        `Status in the file${overclaims(snapshot) ? " (not proven)" : ""}: ${short(task.status.text)}`,
      attempts.max !== null &&
        `Attempts: ${attempts.used} of ${attempts.max} used. At ${attempts.max}, stop and ask the user.`,
    ]),
    ...section("What to do", instructions(snapshot, options)),
    `## Next step\n${clip(reflow(options.mask(nextStep(snapshot))), detail.text * 3)}\n`,
  ].join("\n\n");
}

/** A reason for sending back and the goal come first, and the one next step last, since models lose the middle. */
export function restartPrompt(snapshot: Snapshot, options: PromptOptions): string {
  for (const withContract of [true, false]) {
    for (const detail of DETAILS) {
      const prompt = options.mask(compose(snapshot, options, detail, withContract));
      if (Buffer.byteLength(prompt) <= PROMPT_BYTES) return prompt;
    }
  }
  return options.mask(compose(snapshot, options, { output: 0, files: 0, items: 0, text: 60 }, false));
}
