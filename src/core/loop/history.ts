import type { TaskEvent } from "../history/events";
import type { Limits, Round, Stop } from "./events";

/** A task's last loop. */
export interface Loop {
  agent: string;
  command: string;
  limits: Limits;
  startedAt: string;
  endedAt: string | null;
  rounds: Round[];
  /** Those of the loop before, if that was cut off and this one goes on from it. */
  earlierRounds: Round[];
  /** Null while it runs. It is "interrupted" if its process died. */
  stopped: Stop | "interrupted" | null;
  cause: string | null;
  /** Nothing was run or decided since it stopped, so the reason for that still stands. */
  isLatest: boolean;
}

/** The last record of each round. */
export function roundsIn(events: TaskEvent[]): Round[] {
  const rounds: Round[] = [];
  for (const event of events) {
    if (event.kind !== "round" || event.elsewhere) continue;
    // Only a round's first record has no work. A later one replaces the one before.
    if (event.work) rounds.pop();
    rounds.push(event);
  }
  return rounds;
}

const LOOPS_READ = 10;

/** Worktrees that lack the task file share its history, and each sees only its own loops. */
export function lastLoop(
  events: TaskEvent[],
  worktree: string,
  isAlive: () => boolean,
  depth = LOOPS_READ,
): Loop | null {
  const index = events.findLastIndex(
    (event) => event.kind === "loop" && !event.elsewhere && event.worktree === worktree,
  );
  const start = events[index];
  if (start?.kind !== "loop") return null;
  const later = events.slice(index + 1).filter(({ elsewhere }) => !elsewhere);
  const next = later.findIndex(({ kind }) => kind === "loop");
  const since = next < 0 ? later : later.slice(0, next);
  const end = since.find((event) => event.kind === "loop_end");
  const rounds = roundsIn(since);
  const { agent, command, limits } = start;
  const before = depth > 0 ? lastLoop(events.slice(0, index), worktree, () => false, depth - 1) : null;
  const wasCutOff = before?.stopped === "cancelled" || before?.stopped === "interrupted";
  const earlierRounds = wasCutOff ? [...before.earlierRounds, ...before.rounds] : [];
  const loop = { agent, command, limits, startedAt: start.at, rounds, earlierRounds };
  // Starting again with nothing to do must not hide the rounds of the night before.
  const earlier = end && rounds.length === 0 ? before : null;
  if (earlier && earlier.stopped === end?.stopped) return { ...earlier, isLatest: since.at(-1) === end };
  if (end) return { ...loop, endedAt: end.at, stopped: end.stopped, cause: end.cause, isLatest: since.at(-1) === end };
  if (next < 0 && isAlive()) return { ...loop, endedAt: null, stopped: null, cause: null, isLatest: true };
  // The agent of the unfinished round may have run checks and written notes.
  const isLatest = since.every(({ kind }) => !["approve", "retry", "send_back"].includes(kind));
  return { ...loop, endedAt: (rounds.at(-1) ?? start).at, stopped: "interrupted", cause: null, isLatest };
}

/** By the program that a round's checks ran on, what its agent said of it. */
export function lastWordsByProgram(events: TaskEvent[]): Map<string, string> {
  const words = new Map<string, string>();
  let said: string | null = null;
  for (const event of events) {
    if (event.kind === "run" && said) words.set(event.version.program, said);
    else if (event.kind === "loop" || event.kind === "loop_end") said = null;
    else if (event.kind === "round") {
      const { work, result } = event;
      said = work?.outcome === "finished" && work.changedCount > 0 && !result ? work.lastWords : null;
    }
  }
  return words;
}
