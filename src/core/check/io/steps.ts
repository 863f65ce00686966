import path from "node:path";
import { smallText } from "../../code/io/changes";
import { projectRoot, realPath, relativePath } from "../../common/io/paths";
import { Trace, type Step } from "../../findings/scripts/trace";

/** The programs that a check ends up starting, through its scripts and recipes. */
export function traceOf(command: string, folder: string): Trace {
  const root = projectRoot(folder);
  return new Trace(command, relativePath(root, realPath(folder)), (file) => smallText(root, file));
}

export const programOf = ({ words: [program = ""] }: Step): string => path.posix.basename(program);

/** With any of these, the script is looked for in other packages. */
const IN_WORKSPACES = /^(?:-w|-ws|-r|-F|--workspaces?|--recursive|--filter)(?:=|$)/;
const WITHOUT_BANNER = /(?:^|\s)(?:-s|--silent|--loglevel)\b|[|>]/;
const BANNER = /^(?:> |\S+ \S+\$ )/m;

/**
 * Whether a check passed over its tests, or over all that it had to do, because `--if-present` found no such script. A
 * missing script beside other work, such as an optional build, is what the flag is for.
 */
export function skipsItsScript(command: string, folder: string, output: string): boolean {
  const { steps } = traceOf(command, folder);
  // A script that the package has was followed, and is no step itself.
  const isAbsent = (step: Step): boolean => {
    if (!/^(?:npm|pnpm|bun)$/.test(programOf(step)) || !step.words.includes("--if-present")) return false;
    const isElsewhere = step.words.some((word) => IN_WORKSPACES.test(word) || word.includes("$"));
    return !isElsewhere || !(BANNER.test(output) || WITHOUT_BANNER.test(command));
  };
  const absent = steps.filter(isAbsent);
  const isTests = ({ words }: Step): boolean => words.some((word) => /^(?:t$|test)/.test(word));
  return absent.length > 0 && (absent.length === steps.length || absent.some(isTests));
}
