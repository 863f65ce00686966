import { count } from "../common/text";
import type { Run } from "../history/events";
import { codeSpan } from "../task/commands";
import { evidenceOf, type TestEvidence } from "./evidence";
import { isPiped, printedOf, SAYS_IT_FAILED, type Printed } from "./runners/reader";
import { isOwnScript, missingCommandIn, missingPartIn } from "./setup";
import type { Report, TestResult } from "./test-result";

/** What judging a run needs to know of the project. */
export interface Project {
  /** Whether a runner's path is a file, from the check's folder or from one that the runner moved to. */
  isFile(path: string): boolean;
  /** Whether an imported name is the project's own code rather than a package. */
  owns(module: string): boolean;
  /** The text, with each path inside the check's folder made relative to it. */
  withoutFolder?(text: string): string;
}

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
function hiddenProblem({ command, text }: Printed, evidence: TestEvidence): string | undefined {
  const saysItFailed = /[|;\n]/.test(command) && FAILURE_ENDINGS.some((pattern) => pattern.test(text));
  return evidence.problem ?? evidence.unreadable ?? (saysItFailed ? SAYS_IT_FAILED : undefined);
}

/** Where the shell does not tell, as on Windows or inside `npm test`, the output has to. */
function missingProgramIn(
  { command, code, text }: Printed,
  evidence: TestEvidence,
  mayLackSetup: boolean,
): string | undefined {
  const program = missingCommandIn(text);
  if (!program || code === NOT_FOUND) return program;
  // The same words from a test, or from a script that goes on and passes, are its own business.
  if (mayLackSetup && !evidence.sawRunner) return program;
  const isCalled = command.split(/[;&|\n]+/).some((part) => part.trim().split(/\s/, 1)[0] === program);
  return isCalled ? program : undefined;
}

function rulingOf(printed: Printed, exit: Exit, evidence: TestEvidence, project: Project): Ruling {
  if (exit.setupProblem) return ruling("setup_failed", exit.setupProblem);
  if (exit.timedOut) return ruling("timed_out", "it timed out");
  const { failed, broken, idle, unreadable } = evidence;
  const problem = hiddenProblem(printed, evidence);
  const isClean = exit.code === 0 && failed === 0 && !problem;
  const mayLackSetup = !isClean || (isPiped(printed.command) && !evidence.sawRunner);

  const program = exit.missingProgram ?? missingProgramIn(printed, evidence, mayLackSetup);
  if (program && isOwnScript(program)) return ruling("failed", `the script "${program}" was not found`);
  if (program) return ruling("setup_failed", `${codeSpan(program)} is not installed`);
  // Mocha exits with the number of its failures.
  if (exit.code === NOT_FOUND && failed === 0)
    return ruling("setup_failed", "a program is not installed (exit code 127)");
  const missing = mayLackSetup ? missingPartIn(printed.lines, project) : undefined;
  if (missing) return ruling("setup_failed", missing);

  if (exit.code === null) return ruling("failed", "it was killed");
  if (idle && failed === 0 && (isClean || !(broken || problem))) return ruling("no_tests", `${idle} ran no test`);
  if (isClean && exit.skippedScript && evidence.passed === 0)
    return ruling("no_tests", "it ran no test, since its script is not there");
  if (isClean) return ruling("passed", null);
  if (failed > 0 && !broken) return { outcome: "failed", reason: `${count(failed, "test")} failed`, failing: failed };
  if (exit.code === 0) return ruling("failed", problem ?? SAYS_IT_FAILED);
  return ruling("failed", problem === SAYS_IT_FAILED ? (unreadable ?? null) : (problem ?? null));
}

/** Judges a finished run. No exit code is never a pass, and neither is a run of no test. */
export function outcomeOf(command: string, exit: Exit, project: Project): Outcome {
  const printed = printedOf(command, exit.code, exit.output);
  const evidence = evidenceOf(printed, exit.reports ?? [], project);
  const result = rulingOf(printed, exit, evidence, project);
  const isCutShort = exit.code === null || result.outcome === "setup_failed" || evidence.unreadable !== undefined;
  const broken = result.outcome !== "passed" && (isCutShort || Boolean(evidence.broken));
  return {
    ...result,
    passing: evidence.passed,
    tests: evidence.tests,
    allNamed: Boolean(evidence.allNamed) && !broken,
    broken,
  };
}
