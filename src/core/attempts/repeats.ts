import { headlineOf } from "../check/results/excerpt";
import { clip } from "../common/text";
import { found, type Found } from "../findings/change";
import type { Hunk } from "../findings/hunks";
import { isRun, worktreeOf, type Run, type TaskEvent } from "../history/events";
import { reflow } from "../task/model";
import type { AttemptCount } from "./count";
import { correctedAttempts } from "./list";

const UNWRITTEN_COMPARED = 50;

/** Failed attempts whose every hunk is in the present change. */
export function repeatedAttempts(
  present: Hunk[],
  events: TaskEvent[],
  count: AttemptCount,
  fingerprint: string,
  preexisting: Set<string>,
): Found[] {
  if (present.length === 0) return [];
  const hunks = new Map(present.map((hunk) => [hunk.id, hunk]));
  const runs = events.filter(isRun);
  const own = (ids: string[]): string[] => ids.filter((id) => !preexisting.has(id));
  const { recorded: attempts, failedRuns } = correctedAttempts(events, count.failedRuns);
  const written = attempts.map((attempt) => ({
    name: `"${clip(reflow(attempt.change), 100)}"`,
    result: attempt.result,
    hunks: attempt.hunks,
    run: runs.findLast(({ id }) => id === attempt.run),
  }));
  // A failure that nobody wrote up is simply the work in hand, until it is taken out and comes back.
  const wasTakenOut = (run: Run): boolean =>
    runs.some(
      (later) =>
        later.id > run.id &&
        worktreeOf(later) === worktreeOf(run) &&
        own(run.hunks).some((id) => !later.hunks.includes(id)),
    );
  const unwritten = failedRuns
    .slice(-UNWRITTEN_COMPARED)
    .filter((run) => run.hunks.every((id) => hunks.has(id)))
    .filter((run) => !written.some((attempt) => attempt.run?.fingerprint === run.fingerprint) && wasTakenOut(run))
    .map((run) => ({ name: `of run ${run.id}`, result: headlineOf(run.excerpt) || run.reason, hunks: run.hunks, run }));

  /** It was a partial fix if it made progress, or if what has been built on it does better. */
  const wasPartialFix = (run: Run): boolean => {
    const now = runs.findLast((other) => other.key === run.key && other.fingerprint === fingerprint);
    const doesBetter = now && (now.outcome === "passed" || (now.failing ?? Infinity) < (run.failing ?? 0));
    return Boolean(doesBetter) || count.progressed.has(run.fingerprint);
  };

  return [...written, ...unwritten].flatMap(({ name, result, run, hunks: recorded }) => {
    const ids = own(recorded);
    const first = hunks.get(ids[0] ?? "");
    if (!first || !ids.every((id) => hunks.has(id)) || (run && wasPartialFix(run))) return [];
    const ending = result ? `, whose result was: ${clip(reflow(result), 160)}` : ".";
    const message = `The change contains the failed attempt ${name}${ending}`;
    return found("repeated_attempt", first.file, first.line, message, ids.join());
  });
}
