import { commandsOf } from "../../approval/definition";
import { keptCopy } from "../../code/io/kept-files";
import { digest } from "../../common/digest";
import { textOf, writePrivate } from "../../common/io/paths";
import { clip } from "../../common/text";
import type { FileChange } from "../../findings/change";
import { unifiedDiff } from "../../findings/hunks";
import { commandKey, type ExtraRun, type Run } from "../../history/events";
import type { TaskHistory } from "../../history/task-history";
import { unlessInDoubt, type ExtraRuns, type Trial, type Variant } from "../../proof/io/extra-runs";
import type { LentRuns } from "../../proof/io/proving";
import type { Mask } from "../../secrets/mask";
import { addedText, criterionOf, failuresOfAdded, holdsTest } from "../added-tests";
import type { Dispute, Opinion } from "../events";
import { notedSoFar } from "../opinions";

// Running a second agent's tests ourselves, with the approved checks, on the code as it is.

export type Outcome = Pick<Opinion, "dispute" | "mishap">;

const LONGEST_TEST = 6000;

export const noOpinion = (mishap: string): Outcome => ({ dispute: null, mishap });

const lastRunOf = ({ runs }: TaskHistory, command: string): Run | undefined =>
  runs.findLast(({ key, elsewhere }) => key === commandKey(command) && !elsewhere);

const trialOf = (history: TaskHistory, command: string): Trial => ({
  command,
  leftOut: [],
  excused: lastRunOf(history, command)?.failedBefore ?? [],
});

const variantOf = (files: [string, string][], patch?: string): Variant => ({
  purpose: "second_opinion",
  replacements: new Map(files.map(([file, text]) => [file, { text }])),
  patch,
});

function whyItShowsNothing({ outcome, broken, failures }: ExtraRun): string {
  if (outcome === "timed_out") return "With its test the check did not end in time.";
  if (outcome !== "failed" || broken) return "Its test does not load.";
  return failures.length > 0
    ? "With its test, only other tests fail."
    : "With its test the check fails, but names no failing test.";
}

/** The texts are kept beside the decisions, so that the first agent cannot change what it has to pass. */
const keep = (tests: FileChange[]): Dispute["files"] =>
  tests.map(({ file, after }) => {
    const id = digest(after, 40);
    writePrivate(keptCopy(id), after);
    return [file, id];
  });

export async function tryTests(
  { runs, change }: LentRuns,
  history: TaskHistory,
  tests: FileChange[],
  mask: Mask,
): Promise<Outcome> {
  const variant = variantOf(
    tests.map(({ file, after }) => [file, after]),
    unifiedDiff(tests),
  );
  const commands = commandsOf(history.definition);
  // A linter may well dislike the new file.
  const withTests = commands.filter((command) => lastRunOf(history, command)?.passing);
  let mishap: string | undefined;
  let hasRun = false;
  for (const command of withTests.length > 0 ? withTests : commands) {
    const whole = trialOf(history, command);
    const narrow = {
      ...whole,
      leftOut: change.leftOutFor(command, []).filter((file) => !variant.replacements.has(file)),
    };
    const tryWith = async (trial: Trial) => {
      const run = await runs.run(trial, variant);
      return {
        trial,
        run,
        failures: failuresOfAdded(run, tests),
      };
    };
    // A failure shows without the tests that have not changed. Anything else may be for want of them.
    const first = narrow.leftOut.length > 0 ? await tryWith(narrow).catch(unlessInDoubt) : undefined;
    const { trial, run, failures } = first?.failures.length ? first : await tryWith(whole);
    if (run.outcome === "passed") hasRun ||= run.passing > (lastRunOf(history, command)?.passing ?? 0);
    else if (failures.length === 0) mishap ??= whyItShowsNothing(run);
    else {
      const again = new Set((await runs.run(trial, variant)).failures.map(({ name }) => name));
      const steady = failures.filter(({ name }) => again.has(name));
      if (steady.length === 0) return noOpinion("Its test failed once and then did not, so it is flaky.");
      const isFailing = (test: FileChange): number => Number(steady.some((failure) => holdsTest(test, failure)));
      const failingFirst = tests.toSorted((a, b) => isFailing(b) - isFailing(a));
      const text = addedText(failingFirst);
      const dispute = {
        key: commandKey(command),
        run: run.id,
        criterion: criterionOf(text, history.definition.criteria.length),
        failures: steady,
        text: clip(mask(text), LONGEST_TEST),
        files: keep(failingFirst),
        noted: notedSoFar(history.task),
      };
      return { dispute, mishap: null };
    }
  }
  if (mishap) return noOpinion(mishap);
  return hasRun ? { dispute: null, mishap: null } : noOpinion("No check was seen to run the test that it added.");
}

/** Whether a disputed test passes by now. It is run as it was written, whatever the project has in its place. */
export async function passesNow(runs: ExtraRuns, history: TaskHistory, { key, files }: Dispute): Promise<boolean> {
  const command = commandsOf(history.definition).find((each) => commandKey(each) === key);
  const texts = files.map(([file, id]): [string, string] => [file, textOf(keptCopy(id)) ?? ""]);
  const isIntact = texts.every(([, text], index) => digest(text, 40) === files[index]?.[1]);
  if (!command || !isIntact) return false;
  return (await runs.run(trialOf(history, command), variantOf(texts))).outcome === "passed";
}
