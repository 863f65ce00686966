import { exitText, logPath, runResult, toSecond } from "../present/wording";
import { codeSpan } from "../task/commands";
import { reflow, type FailedAttempt } from "../task/model";
import { clip, listed, sentence } from "../task/text";
import { isRun, type Evidence, type Run } from "./events";
import { headlineOf } from "./results/outcome";
import type { JudgedAttempt } from "./snapshot";

const UNWRITTEN_SHOWN = 20;

export function evidenceLine(run: Run): string {
  return `${codeSpan(run.command)} ${exitText(run)} at ${toSecond(run.at)}, log ${codeSpan(logPath(run.id))}`;
}

/** A first wording of what a failing run showed, for a person to improve. */
export function resultLine(run: Run): string {
  const first = headlineOf(run.excerpt);
  const summary = run.reason ?? `it ${runResult(run)}`;
  return clip(`${sentence(summary)}${first ? `: ${first}` : ""}`, 240);
}

export const citedRun = (attempt: Pick<FailedAttempt, "evidence">): number | null =>
  Number(/\.taskstate[\\/]logs[\\/](\d+)\.log/.exec(attempt.evidence ?? "")?.[1]) || null;

/** A hunk's digest ends with its file, so that an attempt nobody described can still be named. */
const hunkFile = (hunk: string): string => hunk.slice(hunk.indexOf(" ") + 1);

export const unwrittenChange = (run: Run): string =>
  run.hunks.length > 0
    ? `A change to ${listed([...new Set(run.hunks.map(hunkFile))])} (run ${run.id})`
    : `The code of run ${run.id}`;

/** The attempts in the file, then those that only the evidence remembers. */
export function failedAttemptsOf(written: FailedAttempt[], evidence: Evidence[], candidates: Run[]): JudgedAttempt[] {
  const runs = new Map(evidence.filter(isRun).map((run) => [run.id, run]));
  const cite = (id: number | null) => ({
    run: runs.get(id ?? 0)?.id ?? null,
    hasPatch: runs.get(id ?? 0)?.hasPatch ?? false,
  });
  const inFile = written.map((attempt): JudgedAttempt => ({ ...attempt, origin: "file", ...cite(citedRun(attempt)) }));
  const [changes, cited] = [
    new Set(written.map(({ change }) => reflow(change))),
    new Set(inFile.map(({ run }) => run)),
  ];
  const deleted = evidence.flatMap((event): JudgedAttempt[] => {
    if (event.kind !== "attempt" || changes.has(reflow(event.change)) || (event.run !== null && cited.has(event.run)))
      return [];
    const run = runs.get(event.run ?? 0);
    return [
      {
        change: event.change,
        result: event.result,
        evidence: run ? evidenceLine(run) : null,
        line: null,
        origin: "deleted",
        ...cite(event.run),
      },
    ];
  });
  const described = new Set([...inFile, ...deleted].map(({ run }) => runs.get(run ?? 0)?.fingerprint));
  const unwritten = candidates
    .filter((run) => !described.has(run.fingerprint))
    .slice(-UNWRITTEN_SHOWN)
    .map((run): JudgedAttempt => ({
      change: unwrittenChange(run),
      result: resultLine(run),
      evidence: evidenceLine(run),
      line: null,
      origin: "unwritten",
      ...cite(run.id),
    }));
  return [...inFile, ...deleted, ...unwritten];
}
