import { isSimple } from "./runners/reader";

interface Runner {
  /** Matches the runner's program, or its script inside `node_modules`. */
  program: RegExp;
  /** The options to add, given those that it has. Undefined if they cannot be combined. */
  options(existing: string, report: string): string | undefined;
}

const RUNNERS: Runner[] = [
  {
    program: /(?:^|[\\/])vitest(?:\.mjs)?$/,
    options(existing, report) {
      if (/--outputFile|--reporter[= ]junit/.test(existing)) return undefined;
      // With junit alone, it prints nothing.
      const usual = existing.includes("--reporter") ? "" : "--reporter=default ";
      return `${usual}--reporter=junit --outputFile.junit=${report}`;
    },
  },
  {
    program: /(?:^|[\\/])jest(?:\.js)?$/,
    options: (existing, report) => (/--json|--outputFile/.test(existing) ? undefined : `--json --outputFile=${report}`),
  },
  {
    program: /(?:^|[\\/])_?mocha(?:\.js)?$/,
    // Mocha takes one reporter, and of two the last.
    options: (existing, report) =>
      /\s(?:-O|--reporter-option)/.test(existing) ? undefined : `--reporter xunit --reporter-option output=${report}`,
  },
];

/** Words that come before the program which they start. */
const LAUNCHER = /^(?:\w+=.*|-.*|npx|bunx|pnpm|yarn|exec|node|env|cross-env|c8|nyc)$/;
const SCRIPT_CALL = /^(?:(npm|pnpm|yarn)(?: run| run-script)?|bun run) ([\w:.-]+)(?: |$)/;
/** These run the scripts of other packages. */
const OTHER_PACKAGE = /\s(?:-w|-ws|--workspaces?|--prefix|--filter|-r|--recursive|-C|--cwd)(?:[=\s]|$)/;

/** Options added at the end reach the last command of `build && test`. Other forms are left alone. */
function lastCommandOf(command: string): string | undefined {
  const parts = command.split("&&").map((part) => part.trim());
  const last = parts.at(-1) ?? "";
  return parts.every(isSimple) && !/\s#/.test(last) ? last : undefined;
}

function runnerOf(command: string): Runner | undefined {
  const program = command.split(/\s+/).find((word) => !LAUNCHER.test(word)) ?? "";
  return / --(?: |$)/.test(command) ? undefined : RUNNERS.find((runner) => runner.program.test(program));
}

function scriptIn(packageJsonText: string, name: string): string | undefined {
  try {
    const { scripts } = JSON.parse(packageJsonText.trim()) as { scripts?: Record<string, unknown> };
    const script = scripts?.[name === "t" ? "test" : name];
    return typeof script === "string" ? script : undefined;
  } catch {
    return undefined;
  }
}

/**
 * The command with the options by which Vitest, Jest or Mocha names all its tests in `$TASKSTATE_JUNIT`. Undefined if
 * it runs none of them, does so already, or cannot safely be added to.
 */
export function withJunitReport(
  command: string,
  packageJsonText: string,
  shell: "sh" | "cmd" = "sh",
): string | undefined {
  const last = lastCommandOf(command);
  if (!last || command.includes("TASKSTATE_JUNIT")) return undefined;
  const report = shell === "cmd" ? '"%TASKSTATE_JUNIT%"' : '"$TASKSTATE_JUNIT"';
  const [, manager, name] = SCRIPT_CALL.exec(last) ?? [];
  const script = name && scriptIn(packageJsonText, name);
  if (!script) {
    const options = runnerOf(last)?.options(last, report);
    return options && `${command.trimEnd()} ${options}`;
  }
  const isElsewhere = /(?:^|&&)\s*cd /.test(command) || OTHER_PACKAGE.test(last.split(" -- ")[0] ?? "");
  const inner = lastCommandOf(script);
  if (isElsewhere || !inner || script.includes("TASKSTATE_JUNIT")) return undefined;
  const options = runnerOf(inner)?.options(`${inner} ${last}`, report);
  // Only npm keeps options for itself unless they follow "--".
  const separator = manager === "npm" && !/ --(?: |$)/.test(last) ? " --" : "";
  return options && `${command.trimEnd()}${separator} ${options}`;
}
