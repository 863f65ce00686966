import { differenceText } from "../approval/wording";
import { attemptText } from "../attempts/wording";
import type { Finding } from "../findings/finding";
import { agentLogPath, homeOfRun, logPath, patchPath } from "../history/evidence-paths";
import type { Round } from "../loop/events";
import type { Loop } from "../loop/history";
import { totalUsage } from "../loop/wording";
import type { JudgedOpinion } from "../opinion/opinions";
import { outcomeText } from "../opinion/wording";
import { evidenceOf, failuresOf, ownTestsText, proofLines } from "../proof/wording";
import { planPathOf, type Box, type Item } from "../task/model";
import { notesOf } from "../task/notes";
import { reasonText } from "./reasons";
import type { ProvenResult, Snapshot } from "./snapshot";

export function opinionJson(opinion: JudgedOpinion) {
  const { agent, at, isOfThisCode, dispute, mishap, isSettled, finding, answer, durationMs, usage } = opinion;
  const kind = dispute ? "disputed" : "nothing";
  return {
    agent,
    at,
    ofThisCode: isOfThisCode,
    outcome: mishap ? "none" : kind,
    summary: outcomeText(opinion),
    dispute: dispute && {
      criterion: dispute.criterion,
      tests: dispute.failures.map(({ name }) => name),
      patch: patchPath(dispute.run),
      finding,
      settled: isSettled,
      answer,
    },
    durationMs,
    ...usage,
  };
}

const text = (item: Item | null): string | null => item?.text ?? null;
const texts = (items: Item[]): string[] => items.map((item) => item.text);
const logOf = (run: number | null): string | null => (run === null ? null : logPath(run));
const boxJson = ({ details, group, id }: Box) => ({ details, group: group ?? null, id: id ?? null });

const findingJson = ({ run, parts: _, file, files = [file], ...finding }: Finding) => ({
  ...finding,
  file,
  files,
  log: logOf(run),
});

function resultJson(result: ProvenResult) {
  const { state, run, changed, proof, isProven } = result;
  const lastRun = run && {
    at: run.at,
    outcome: run.outcome,
    exitCode: run.exitCode,
    durationMs: run.durationMs,
    reason: run.reason,
    log: logPath(run.id, homeOfRun(run)),
  };
  return {
    state,
    changed,
    lastRun,
    failures: failuresOf(result),
    failedBefore: run?.failedBefore.map(({ name }) => name) ?? [],
    proven: isProven,
    approvedTests: proof?.approvedTests.result ?? null,
    proof: proofLines(result).map(({ holds, text, explanation, run }) => ({
      holds,
      text,
      explanation,
      log: logOf(run),
    })),
  };
}

function roundJson({ number, work, result }: Round) {
  return {
    number,
    outcome: work?.outcome ?? null,
    exitCode: work?.exitCode ?? null,
    durationMs: work?.durationMs ?? null,
    changed: work?.changed ?? [],
    changedCount: work?.changedCount ?? 0,
    restoredTask: Boolean(work?.restored),
    lastWords: work?.lastWords ?? null,
    usage: work?.usage ?? null,
    log: work?.log ? agentLogPath(work.log) : null,
    verdict: result?.verdict ?? null,
    progress: result?.progress ?? null,
    failure: result?.failure?.text ?? null,
    patch: result?.failure?.hasPatch ? patchPath(result.failure.run) : null,
  };
}

/** The public shape of a loop, in `loop --json` and `status --json`. */
export function loopJson({ stopped, cause, agent, command, limits, startedAt, endedAt, rounds }: Loop) {
  const usage = totalUsage(rounds);
  return { stopped, cause, agent, command, limits, startedAt, endedAt, usage, rounds: rounds.map(roundJson) };
}

/** The public shape of `status --json`. Fields may be added, never renamed or removed. */
export function statusJson(snapshot: Snapshot, file: string) {
  const { task } = snapshot;
  return {
    version: 1,
    file,
    id: text(task.id),
    title: text(task.title),
    goal: text(task.goal),
    plan: planPathOf(task) ?? null,
    description: text(task.description),
    constraints: texts(task.constraints),
    stopWhen: texts(task.stopWhen),
    blockers: texts(task.blockers),
    scope: {
      allow: texts(task.allow),
      forbid: texts(task.forbid),
      inputs: texts(task.inputs),
      testFiles: texts(task.testFiles),
      junit: texts(task.junit),
    },
    kind: snapshot.definition.kind,
    proofRequired: snapshot.definition.requiresProof && snapshot.hasCommands,
    unpinnedTests: snapshot.unapprovedTests,
    status: text(task.status),
    statusCategory: snapshot.statusCategory,
    nextStep: text(task.nextStep),
    priority: text(task.priority),
    assignee: text(task.assignee),
    workUnit: text(task.workUnit),
    tags: texts(task.tags),
    dependsOn: texts(task.dependsOn),
    criteria: snapshot.criteria.map((criterion) => {
      const { number, key, text, checked, check, testType, ownTests, proof } = criterion;
      return {
        number,
        key,
        text,
        checked,
        ...boxJson(criterion),
        check: check?.command ?? null,
        tests: check?.tests ?? [],
        guard: check?.guard ?? false,
        testType,
        ...resultJson(criterion),
        testsResult: ownTests && ownTestsText(ownTests),
        baseline: proof?.baseline?.result ?? null,
        provenBy: evidenceOf(proof),
      };
    }),
    steps: task.steps.map((step, index) => ({
      number: index + 1,
      text: step.text,
      checked: step.checked,
      ...boxJson(step),
    })),
    verification: snapshot.verification.map((item) => ({ command: item.command, ...resultJson(item) })),
    failedAttempts: task.failedAttempts.map(({ change, result, evidence }) => ({ change, result, evidence })),
    unwrittenAttempts: snapshot.failedAttempts
      .filter(({ origin }) => origin !== "file")
      .map(attemptText)
      .map(({ change, result, evidence }) => ({ change, result, evidence })),
    contract: snapshot.approvalState,
    differences: snapshot.differences.map(differenceText),
    attempts: { used: snapshot.attempts.used, max: snapshot.attempts.max },
    base: snapshot.repository?.base ?? null,
    changes: snapshot.changes,
    commits: snapshot.commits,
    findings: snapshot.findings.map(findingJson),
    acceptedFindings: snapshot.accepted.map(findingJson),
    notes: notesOf(task).map(({ title, text }) => ({ title, text })),
    answers: snapshot.answers,
    stepsLeft: snapshot.stepsLeft,
    changedSinceFinish: snapshot.changedSinceFinish,
    secondOpinions: snapshot.opinions.map(opinionJson),
    sentBack: snapshot.sentBack && {
      why: snapshot.sentBack.why,
      comments: snapshot.sentBack.comments.map(({ file, line, code, text, hasChanged }) => ({
        file,
        line,
        code,
        text,
        changed: hasChanged,
      })),
      at: snapshot.sentBack.at,
      open: snapshot.sentBack.isOpen,
    },
    verdict: snapshot.verdict,
    reasons: snapshot.reasons.map(reasonText),
    reasonCodes: snapshot.reasons.map(({ code }) => code),
    next: snapshot.next,
    checklist: snapshot.checklist,
    ended: snapshot.ended,
    heldBy: snapshot.holder?.name ?? null,
    loop: snapshot.loop && loopJson(snapshot.loop),
    adoptable: snapshot.isAdoptable,
    problems: snapshot.problems.map(({ line, message, severity }) => ({ line, message, severity })),
    notices: snapshot.notices,
  };
}
