import type { Item } from "../task/model";
import type { Result, Snapshot } from "../judge/snapshot";
import { attemptText } from "./attempts";
import { differenceText } from "./contract-text";
import { reasonText } from "./reasons";
import { logPath } from "./wording";

const text = (item: Item | null): string | null => item?.text ?? null;
const texts = (items: Item[]): string[] => items.map((item) => item.text);

function resultJson({ state, run, changed }: Result) {
  const lastRun = run && {
    at: run.at,
    outcome: run.outcome,
    exitCode: run.exitCode,
    durationMs: run.durationMs,
    reason: run.reason,
    log: logPath(run.id),
  };
  return { state, changed, lastRun };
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
    description: text(task.description),
    constraints: texts(task.constraints),
    stopWhen: texts(task.stopWhen),
    blockers: texts(task.blockers),
    scope: { allow: texts(task.allow), forbid: texts(task.forbid), inputs: texts(task.inputs) },
    status: text(task.status),
    statusCategory: snapshot.statusCategory,
    nextStep: text(task.nextStep),
    priority: text(task.priority),
    assignee: text(task.assignee),
    workUnit: text(task.workUnit),
    tags: texts(task.tags),
    dependsOn: texts(task.dependsOn),
    criteria: snapshot.criteria.map((criterion) => {
      const { number, key, text, checked, check, testType } = criterion;
      return { number, key, text, checked, check: check?.command ?? null, testType, ...resultJson(criterion) };
    }),
    steps: task.steps.map(({ text, checked }) => ({ text, checked })),
    verification: snapshot.verification.map((item) => ({ command: item.command, ...resultJson(item) })),
    failedAttempts: task.failedAttempts.map(({ change, result, evidence }) => ({ change, result, evidence })),
    unwrittenAttempts: snapshot.failedAttempts
      .filter(({ origin }) => origin !== "file")
      .map(attemptText)
      .map(({ change, result, evidence }) => ({ change, result, evidence })),
    contract: snapshot.contract,
    differences: snapshot.differences.map(differenceText),
    attempts: { used: snapshot.attempts.used, max: snapshot.attempts.max },
    base: snapshot.repository?.base ?? null,
    changes: snapshot.changes,
    findings: snapshot.findings,
    verdict: snapshot.verdict,
    reasons: snapshot.reasons.map(reasonText),
    reasonCodes: snapshot.reasons.map(({ code }) => code),
    next: snapshot.next,
    checklist: snapshot.checklist,
    ended: snapshot.ended,
    problems: snapshot.problems.map(({ line, message, severity }) => ({ line, message, severity })),
    notices: snapshot.notices,
  };
}
