import type { Run } from "../events";
import { saysItFailed, testCounts } from "./test-runners";

/** What judging a run needs to know of the project. */
export interface Project {
  isFile(path: string): boolean;
  /** Whether an imported name is the project's own code rather than a package. */
  owns(module: string): boolean;
}

export interface Exit {
  code: number | null;
  timedOut: boolean;
  output: string;
  /** A program that the shell could not find, though the command may have gone on without it. */
  missingProgram?: string;
}

const MISSING_COMMAND = [
  /command not found: (\S+)/,
  /^\S*(?:sh|make(?:\[\d+\])?|env): (?:(?:line )?\d+: )*['‘]?([^\s:'’]+)['’]?: (?:(?:command )?not found|No such file or directory)/m,
  /^'([^']+)' is not recognized as an internal or external command/m,
];

/** The group holds the name of what is missing. */
const MISSING_PACKAGE = [
  /Cannot find (?:module|package) '((?:@[\w.-]+\/)?[\w][\w.-]*)(?:\/[^']*)?'/,
  /Failed to resolve import "((?:@[\w.-]+\/)?[\w][\w.-]*)/,
  /(?:^(?:E +)?ModuleNotFoundError|python[\d.]*(?:\.exe)?): No module named '?(\w+)/m,
  /(?:no required module provides package|missing go\.sum entry for module providing package) ([^\s;]+)/,
  /no matching package named `([^`]+)`/,
  /error: failed to (?:get|download) `([^`]+)`/,
  /Could not find gem '([^' ]+)/,
  /cannot load such file -- (\w[\w-]*)/,
  /Could not resolve dependencies for project .*?artifacts? (?:could not be resolved: )?([\w.:-]+)/,
  /error NU1101: Unable to find package (\S+?)\.?\s/,
  /npx canceled due to missing packages.*?\["([^"]+)"/,
];

const firstGroup = (patterns: RegExp[], output: string): string[] =>
  patterns.flatMap((pattern) => pattern.exec(output)?.[1] ?? []);

function setupProblem({ code, output }: Exit, project: Project, testsRan: boolean): string | undefined {
  // The same words in a failing test's output are the test's business.
  const [command] = testsRan && code !== 127 ? [] : firstGroup(MISSING_COMMAND, output);
  const isOwnScript = command !== undefined && /^(?!\/).*[\\/]/.test(command) && !/node_modules|venv/.test(command);
  if (command && !isOwnScript) return `the command "${command}" was not found`;
  const script = /^npm (?:error|ERR!) Missing script: "(.+)"|^error: no such (?:sub)?command: `(.+)`/m.exec(output);
  if (script) return `the command "${script[1] ?? script[2] ?? ""}" is not defined`;
  const name = firstGroup(MISSING_PACKAGE, output.replace(/^-+ Captured .*(?:\n(?![_=]{3}).*)*/gm, "")).find(
    (module) => !project.owns(module),
  );
  return name && `the package "${name}" is not installed`;
}

/** Judges a finished run. No exit code is never a pass, and neither is a run of no test. */
export function outcomeOf(command: string, exit: Exit, project: Project): Pick<Run, "outcome" | "reason" | "failing"> {
  if (exit.timedOut) return { outcome: "timed_out", reason: "it timed out", failing: null };
  const counts = testCounts(exit.output, (path) => project.isFile(path));
  const failed = counts.reduce((total, count) => total + count.failed, 0);
  const broken = counts.some((count) => count.broken);
  // A pipe such as `| tail` hides the exit code, but not what was printed.
  const isPiped = /(?<!\|)\|(?!\|)/.test(command);
  const mayHideCode = /[|;\n]/.test(command) || counts.length > 0;
  const isClean = exit.code === 0 && failed === 0 && !(mayHideCode && saysItFailed(exit.output));
  const mayLackSetup = !isClean || broken || (isPiped && counts.length === 0);
  const setup = mayLackSetup ? setupProblem(exit, project, counts.length > 0) : undefined;
  if (setup) return { outcome: "setup_failed", reason: setup, failing: null };
  const empty = failed === 0 ? counts.find((count) => count.passed <= 0) : undefined;
  if (empty && (isClean || !broken))
    return { outcome: "no_tests", reason: `${counts.length > 1 ? empty.runner : "it"} ran no test`, failing: null };
  if (isClean) return { outcome: "passed", reason: null, failing: null };
  const failing = failed > 0 && !broken ? failed : null;
  const reason = failing
    ? `${failing} ${failing === 1 ? "test" : "tests"} failed`
    : exit.code === null
      ? "it was killed"
      : exit.code === 0
        ? "its output says that it failed"
        : null;
  return { outcome: "failed", reason, failing };
}

const FAILURE =
  /^\s*(?:not ok |✖ |✕ |× |● .*\S|FAIL(?:ED)?\b|--- FAIL|E {2,}|_{3,} .* _{3,}$|Traceback|error(?:\[\w+\])?:|\w*Error\b|thread '.*panicked)/;
const NOISE =
  /^\s*(?:at .*[:(]|duration_ms|> \S|node:internal\/|ok \d+ - |1\.\.\d+$|[#ℹ] (?:Subtest:|suites|cancelled|todo|duration_ms)|failureType:|error: \|-|type: |---$|\.\.\.$|stack: |location: |(?:async )?[\w.<> ]+ \((?:node:|file:|\/).*\)$|(?:code|name|operator): '|$)/;

/** The lines of a failing run that say what went wrong: from the first failure on, or else the last ones. */
export function excerptOf(output: string): string {
  const lines = output.split("\n").filter((line) => !NOISE.test(line.slice(0, 400)));
  const first = lines.findIndex((line) => FAILURE.test(line.slice(0, 400)));
  const shown = first < 0 ? lines.slice(-12) : lines.slice(first, first + 14);
  const indent = Math.min(...shown.slice(1, 4).map((line) => line.search(/\S/)));
  return shown
    .map((line) => line.slice(Math.min(indent, line.search(/\S/)), 200).trimEnd())
    .join("\n")
    .slice(0, 1200);
}

/** The one line of an excerpt that says most. */
export function headlineOf(excerpt: string): string {
  const lines = excerpt.split("\n");
  return (lines.find((line) => FAILURE.test(line)) ?? lines.at(-1) ?? "")
    .replace(/^\s*(?:not ok \d+ -|[✖✕×●])|\s\([\d.]+ms\)$/g, "")
    .trim();
}
