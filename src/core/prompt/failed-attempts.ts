import type { JudgedAttempt } from "../attempts/list";
import { attemptText, changeOf, resultLine } from "../attempts/wording";
import { count } from "../common/text";
import { judgesTheCode } from "../findings/source-text";
import type { Run } from "../history/events";
import { homeOfRun, logPath, patchPath } from "../history/evidence-paths";
import { failureText } from "../proof/wording";
import type { Mask } from "../secrets/mask";
import type { Detail } from "./fit";
import { section } from "./layout";
import type { PromptSource } from "./options";
import { tellingLines, type ChangedLine } from "./patch-lines";

const ORIGINS = {
  file: "",
  deleted: " (deleted from the file)",
  elsewhere: " (in another worktree)",
  unwritten: " (not written up)",
};

export interface AttemptSummary {
  change: string;
  origin: JudgedAttempt["origin"];
  why: string | null;
  lastWords?: string;
  /** What it changed, the most telling first, if nobody wrote that down. */
  lines: ChangedLine[];
  /** Where its patch and its log are. */
  paths: string | null;
}

/** A test's name says what failed. Its message says why. Both wordings clip, so they are given masked text. */
function whyItFailed(run: Run, mask: Mask): string {
  const failure = run.failures.find(({ message }) => message);
  if (!failure?.message) return resultLine({ ...run, excerpt: mask(run.excerpt) });
  const text = failureText({ ...failure, message: mask(failure.message) });
  return run.failing !== null && run.failing > 1 ? `${text}, one of ${run.failing} failing tests` : text;
}

export function attemptSummaries({ snapshot, patches, evidenceHome, mask }: PromptSource): AttemptSummary[] {
  const tests = new Set(snapshot.changes.filter(({ isTest }) => isTest).map(({ file }) => file));
  const isTest = (file: string): boolean => tests.has(file) || judgesTheCode(file);
  return snapshot.failedAttempts.map((attempt) => {
    const { change, result, origin } = attemptText(attempt);
    const { run } = attempt;
    if (!run) return { change, origin, why: result, lines: [], paths: null };
    const home = homeOfRun(run, evidenceHome);
    const patch = patches?.get(run.id);
    const hasOwnWords = result !== null && result !== resultLine(run);
    const ownFiles = patch?.hunks.filter(({ isNew }) => isNew).map(({ file }) => file) ?? [];
    return {
      change: origin === "unwritten" && ownFiles.length > 0 ? changeOf(run, ownFiles) : change,
      origin,
      why: hasOwnWords ? result : whyItFailed(run, mask),
      lastWords: attempt.origin === "unwritten" ? attempt.lastWords : undefined,
      lines: patch && origin === "unwritten" ? tellingLines(patch, isTest) : [],
      paths: patch ? `patch: ${patchPath(run.id, home)}` : `log: ${logPath(run.id, home)}`,
    };
  });
}

function diffLines(lines: ChangedLine[], { texts }: PromptSource, detail: Detail): string[] {
  const bytes = Math.min(detail.textBytes, 160);
  const shown = lines.slice(0, detail.patchLines).sort((a, b) => a.position - b.position);
  return shown.flatMap(({ file, sign, text }, index) => [
    ...(file === shown[index - 1]?.file ? [] : [`in ${texts.line(file, bytes)}:`]),
    `> ${sign} ${texts.line(text, bytes)}`,
  ]);
}

export function attemptsSection(attempts: AttemptSummary[], source: PromptSource, detail: Detail): string[] {
  const short = (text: string): string => source.texts.line(text, detail.textBytes);
  const kept = attempts.slice(-detail.entries);
  const older = attempts.length - kept.length;
  return section("Failed attempts: do not retry these", [
    ...kept.map(({ change, origin, why, lastWords, lines, paths }) =>
      [
        `- ${short(change)}${ORIGINS[origin]}`,
        ...diffLines(lines, source, detail),
        ...(lastWords ? [`the agent claimed: ${short(lastWords)}`] : []),
        ...(why ? [`result: ${short(why)}`] : []),
        ...(paths ? [paths] : []),
      ].join("\n  "),
    ),
    older > 0 && `- (${count(older, "older attempt")} left out)`,
  ]);
}
