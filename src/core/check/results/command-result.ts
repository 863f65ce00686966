import { testNamesOf, type Definition } from "../../approval/definition";
import { commandKey, type CommandResult } from "../../history/events";
import type { Mask } from "../../secrets/mask";
import { errorsIn, errorText, type FileError } from "./errors";
import { excerptOf } from "./excerpt";
import { FAILURES_SHOWN, failuresIn, namedResults } from "./named-tests";
import { outcomeOf, type Exit } from "./outcome";
import type { Project, TestResult } from "./test-result";

/** It names the setting and the flag, since a run from the editor may be read on the command line, and the reverse. */
const TIMED_OUT =
  "it timed out (to allow longer, raise taskState.timeoutSeconds in the editor, or --timeout on the command line)";

export interface JudgedExit {
  result: Omit<CommandResult, "id" | "durationMs">;
  log: string;
  /** Their names are not masked. */
  tests: TestResult[];
  /** Empty where named tests say what failed. */
  errors: FileError[];
}

/** What is kept of a finished command, with its secrets masked. */
export function judgeExit(
  command: string,
  exit: Exit,
  definition: Definition,
  project: Project,
  mask: Mask,
): JudgedExit {
  const { outcome, reason, failing, passing, tests, allNamed, broken } = outcomeOf(command, exit, project);
  const output = mask(exit.output);
  const failures = failuresIn(tests, mask);
  const failed = failures.slice(0, FAILURES_SHOWN).map(({ name, message }): TestResult => ({
    name,
    status: "failed",
    message: message ?? undefined,
  }));
  const local = project.withoutFolder?.(output) ?? output;
  const errors = outcome === "failed" && (broken || failures.length === 0) ? errorsIn(local, project) : [];
  const result = {
    command: mask(command),
    key: commandKey(command),
    outcome,
    reason: outcome === "timed_out" ? TIMED_OUT : reason && mask(reason),
    failing,
    passing,
    exitCode: exit.code,
    excerpt: outcome === "passed" ? "" : excerptOf(local, failed, errors.map(errorText)),
    failures,
    named: namedResults(testNamesOf(definition, command), tests, mask),
    namesPasses: allNamed || tests.some(({ status }) => status === "passed"),
    broken,
  };
  return { result, log: `$ ${result.command}\n${output}`, tests, errors };
}
