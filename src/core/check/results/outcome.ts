import { count } from "../../common/text";
import type { Run } from "../../history/events";
import { codeSpan } from "../../task/commands";
import { printedOf, SAYS_IT_FAILED, type Printed } from "../runners/reader";
import { mayBePiped, mayDropExitCode, needsProgram } from "../shell/command-line";
import { isOwnScript, missingCommandIn, missingPartIn } from "./missing-parts";
import type { Project, Report, TestResult } from "./test-result";
import { testsOfRun, type TestsOfRun } from "./tests-of-run";

export interface Exit {
  code: number | null;
  timedOut: boolean;
  output: string;
  /** A program that the shell could not find, though the command may have gone on without it. */
  missingProgram?: string;
  /** Why the check could not say anything about this code. */
  setupProblem?: string;
  /** It passed over a script that is not there. */
  skippedScript?: boolean;
  reports?: Report[];
}

/** How one run ended, and why. */
type Ruling = Pick<Run, "outcome" | "reason" | "failing">;

export interface Outcome extends Ruling {
  /** How many tests passed, named or not. */
  passing: number;
  /** As many as the run names: all, only the failures, or none. Secrets in them are not masked. */
  tests: TestResult[];
  /** No test is missing from `tests`, so a name that is not there did not run. */
  allNamed: boolean;
  /** The suite did not load, build or finish, so its count of failures says nothing. */
  broken: boolean;
}

/** How a failed command's output ends. These count where a pipe or a later command may have hidden its exit code. */
const FAILURE_ENDINGS = [
  /^FAIL$/m,
  /^FAILED \([\w =,]+\)$/m,
  /^error: (?:could not compile|(?:doc)?test failed)/m,
  /^npm (?:error|ERR!) Lifecycle script .* failed/m,
  /^make(?:\[\d+\])?: \*\*\* .*(?:Error \d+|Stop\.)$/m,
];

const NOT_FOUND = 127;

const ruling = (outcome: Run["outcome"], reason: string | null): Ruling => ({ outcome, reason, failing: null });

/** Why a run that exited with 0 is no pass, short of a failed test. */
function hiddenProblem({ command, text }: Printed, seen: TestsOfRun): string | undefined {
  const saysItFailed = mayDropExitCode(command) && FAILURE_ENDINGS.some((pattern) => pattern.test(text));
  return seen.problem ?? seen.unreadable ?? (saysItFailed ? SAYS_IT_FAILED : undefined);
}

/** Where the shell does not tell, as on Windows or inside `npm test`, the output has to. */
function missingProgramIn(
  { command, code, text }: Printed,
  seen: TestsOfRun,
  mayLackSetup: boolean,
): string | undefined {
  const program = missingCommandIn(text);
  if (!program || code === NOT_FOUND) return program;
  // The same words from a test, or from a script that goes on and passes, are its own business.
  if (mayLackSetup && !seen.sawRunner) return program;
  return needsProgram(command, program) ? program : undefined;
}

function rulingOf(printed: Printed, exit: Exit, seen: TestsOfRun, project: Project): Ruling {
  if (exit.setupProblem) return ruling("setup_failed", exit.setupProblem);
  if (exit.timedOut) return ruling("timed_out", "it timed out");
  const { failed, broken, idle, unreadable } = seen;
  const problem = hiddenProblem(printed, seen);
  const isClean = exit.code === 0 && failed === 0 && !problem;
  const mayLackSetup = !isClean || (mayBePiped(printed.command) && !seen.sawRunner);

  const program = exit.missingProgram ?? missingProgramIn(printed, seen, mayLackSetup);
  if (program && isOwnScript(program)) return ruling("failed", `the script "${program}" was not found`);
  if (program) return ruling("setup_failed", `${codeSpan(program)} was not found`);
  // Mocha exits with the number of its failures.
  if (exit.code === NOT_FOUND && failed === 0) return ruling("setup_failed", "a program was not found (exit code 127)");
  const missing = mayLackSetup ? missingPartIn(printed.lines, project, failed > 0 && !broken) : undefined;
  if (missing) return ruling("setup_failed", missing);

  if (exit.code === null) return ruling("failed", "it was killed");
  if (idle && failed === 0 && (isClean || !(broken || problem))) return ruling("no_tests", `${idle} ran no test`);
  if (isClean && exit.skippedScript && seen.passed === 0)
    return ruling("no_tests", "it ran no test, since its script is not there");
  if (isClean) return ruling("passed", null);
  if (failed > 0 && !broken) return { outcome: "failed", reason: `${count(failed, "test")} failed`, failing: failed };
  if (exit.code === 0) return ruling("failed", problem ?? SAYS_IT_FAILED);
  return ruling("failed", problem === SAYS_IT_FAILED ? (unreadable ?? null) : (problem ?? null));
}

/** Judges a finished run. No exit code is never a pass, and neither is a run of no test. */
export function outcomeOf(command: string, exit: Exit, project: Project): Outcome {
  const printed = printedOf(command, exit.code, exit.output);
  const seen = testsOfRun(printed, exit.reports ?? [], project);
  const result = rulingOf(printed, exit, seen, project);
  const isCutShort = exit.code === null || result.outcome === "setup_failed" || seen.unreadable !== undefined;
  const broken = result.outcome !== "passed" && (isCutShort || Boolean(seen.broken));
  return {
    ...result,
    passing: seen.passed,
    tests: seen.tests,
    allNamed: Boolean(seen.allNamed) && !broken,
    broken,
  };
}
