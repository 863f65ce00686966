import { reflow } from "../../task/model";
import { clip } from "../../task/text";
import type { AttemptCount } from "../attempts";
import { isRun, type Evidence, type Run } from "../events";
import { resultLine, unwrittenChange } from "../failed-attempts";
import { found, type Found } from "./change";
import type { Hunk } from "./hunks";

const UNWRITTEN_COMPARED = 50;

/** Failed attempts whose every hunk is in the present change. */
export function repeatedAttempts(
  present: Hunk[],
  evidence: Evidence[],
  tally: AttemptCount,
  fingerprint: string,
  preexisting: Set<string>,
): Found[] {
  if (present.length === 0) return [];
  const hunks = new Map(present.map((hunk) => [hunk.id, hunk]));
  const runs = evidence.filter(isRun);
  const written = evidence.flatMap((event) =>
    event.kind === "attempt" ? { ...event, run: runs.findLast(({ id }) => id === event.run) } : [],
  );
  const own = (ids: string[]): string[] => ids.filter((id) => !preexisting.has(id));
  // A failure that nobody wrote up is simply the work in hand, until it is taken out and comes back.
  const wasTakenOut = (run: Run): boolean =>
    runs.some((later) => later.id > run.id && own(run.hunks).some((id) => !later.hunks.includes(id)));
  const unwritten = tally.candidates
    .slice(-UNWRITTEN_COMPARED)
    .filter(
      (run) =>
        run.hunks.every((id) => hunks.has(id)) &&
        !written.some((attempt) => attempt.run?.fingerprint === run.fingerprint) &&
        wasTakenOut(run),
    )
    .map((run) => ({ change: unwrittenChange(run), result: resultLine(run), hunks: run.hunks, run }));

  return [...written, ...unwritten].flatMap(({ change, result, run, hunks: recorded }) => {
    const ids = own(recorded);
    const first = hunks.get(ids[0] ?? "");
    if (!first || !ids.every((id) => hunks.has(id))) return [];
    // It was a partial fix if it made progress, or if what has been built on it does better.
    const now = run && runs.findLast((other) => other.key === run.key && other.fingerprint === fingerprint);
    const doesBetter = now && (now.outcome === "passed" || (now.failing ?? Infinity) < (run.failing ?? 0));
    const helped =
      run &&
      tally.progress.has(run.fingerprint) &&
      run.failing !== null &&
      runs.some(
        (earlier) => earlier.id < run.id && earlier.key === run.key && (earlier.failing ?? 0) > (run.failing ?? 0),
      );
    if (doesBetter || helped) return [];
    const message = `The change contains the failed attempt "${clip(reflow(change), 100)}"${result ? `, whose result was: ${clip(reflow(result), 160)}` : "."}`;
    return found("repeated_attempt", first.file, first.line, message, ids.join());
  });
}
