import type { Run, TaskEvent } from "./events";

export interface AttemptCount {
  used: number;
  /** The first failing run of each candidate that ever counted. */
  candidates: Run[];
  /** Fingerprints on which something improved. */
  progress: Set<string>;
  handBack: string | null;
}

interface Tally {
  count: number;
  everPassed: boolean;
  /** The fewest failing tests since the command last passed. */
  fewest: number | null;
  judged: Set<string>;
}

/** Replays the history. An attempt is a new fingerprint on which a command failed without progress. */
export function countAttempts(events: TaskEvent[], keys: Set<string>): AttemptCount {
  const tallies = new Map<string, Tally>();
  const [approved, progress] = [new Set<string>(), new Set<string>()];
  const candidates = new Map<string, Run>();
  let handBack: string | null = null;
  const resetAll = (): void => tallies.forEach((tally) => (tally.count = 0));

  for (const event of events) {
    if (event.kind === "approve") approved.add(event.fingerprint);
    else if (event.kind === "hand_back") handBack = event.why;
    else if (event.kind === "retry") {
      resetAll();
      handBack = null;
    }
    if (event.kind !== "run" || event.outcome === "setup_failed" || event.outcome === "no_tests") continue;
    const { key, fingerprint, failing } = event;
    const tally = tallies.get(key) ?? { count: 0, everPassed: false, fewest: null, judged: new Set<string>() };
    tallies.set(key, tally);
    const passed = event.outcome === "passed";
    const improved = passed ? !tally.everPassed : failing !== null && tally.fewest !== null && failing < tally.fewest;
    if (improved) {
      resetAll();
      progress.add(fingerprint);
      candidates.delete(fingerprint);
    }
    if (passed) Object.assign(tally, { count: 0, everPassed: true, fewest: null });
    else {
      if (failing !== null) tally.fewest = Math.min(failing, tally.fewest ?? failing);
      if (!tally.judged.has(fingerprint) && !approved.has(fingerprint) && !progress.has(fingerprint)) {
        tally.count++;
        if (!candidates.has(fingerprint)) candidates.set(fingerprint, event);
      }
    }
    tally.judged.add(fingerprint);
  }
  const used = [...tallies].reduce((most, [key, { count }]) => (keys.has(key) ? Math.max(most, count) : most), 0);
  return { used, candidates: [...candidates.values()], progress, handBack };
}
