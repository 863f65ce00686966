import { headlineOf } from "../check/results/excerpt";
import { clip, listed, sentence } from "../common/text";
import type { Run } from "../history/events";
import { homeOfRun, logPath } from "../history/evidence-paths";
import { codeSpan } from "../task/commands";
import { reflow } from "../task/model";
import { exitText, runResult, toSecond } from "../verdict/wording";
import type { JudgedAttempt } from "./list";

/** A failed attempt in words, whether or not someone wrote it up. */
export interface AttemptText {
  change: string;
  result: string | null;
  evidence: string | null;
  /** Null when only the history knows of it. */
  line: number | null;
  origin: JudgedAttempt["origin"];
  run: number | null;
  hasPatch: boolean;
}

export function evidenceText(run: Run): string {
  return `${codeSpan(run.command)} ${exitText(run)} at ${toSecond(run.at)}, log ${codeSpan(logPath(run.id, homeOfRun(run)))}`;
}

/** A first wording of what a failing run showed, for a person to improve. */
export function resultLine(run: Run): string {
  // A runner's words are not Markdown: outside a code span, `__init__` would be bold and a formatter would rewrite it.
  const first = clip(reflow(headlineOf(run.excerpt)), 180);
  const summary = run.reason ?? `it ${runResult(run)}`;
  return `${clip(sentence(summary), 120)}${first ? `: ${codeSpan(first)}` : ""}`;
}

/** A hunk's digest ends with its file, so that an attempt nobody described can still be named. */
export const fileOfHunk = (hunk: string): string => hunk.slice(hunk.indexOf(" ") + 1);

export function changeOf({ id, hunks }: Run, files = hunks.map(fileOfHunk)): string {
  return files.length > 0 ? `A change to ${listed([...new Set(files)])} (run ${id})` : `The code of run ${id}`;
}

export function attemptText(attempt: JudgedAttempt): AttemptText {
  const { run, origin } = attempt;
  const facts = { origin, run: run?.id ?? null, hasPatch: run?.hasPatch ?? false };
  if (attempt.origin === "file") return { ...attempt, ...facts };
  const { change, result } =
    attempt.origin === "unwritten" ? { change: changeOf(attempt.run), result: resultLine(attempt.run) } : attempt;
  return { change, result, evidence: run && evidenceText(run), line: null, ...facts };
}
