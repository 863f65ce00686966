import path from "node:path";
import { gitProgram } from "../../code/io/git";
import { environment } from "../../common/io/caller";
import { isProgram } from "../../common/io/paths";
import { system } from "../../common/io/system";

export interface PosixShell {
  kind: "posix";
  file: string;
  options: string[];
}

export type Shell = PosixShell | { kind: "cmd" };

/** Under SSH, bash would otherwise read `~/.bashrc` even for a script. */
const bash = (file: string): Shell => ({ kind: "posix", file, options: ["--norc"] });

const withoutQuoted = (command: string): string => command.replace(/"[^"\n]*"/g, "");

/** Why cmd.exe cannot be trusted with a command, if it cannot. */
export function cmdObjection(command: string): string | undefined {
  const bare = withoutQuoted(command).replace(/\^.|&&|\|\||>&\d/g, "");
  if (/[\r\n]/.test(command.trim())) return "would run only its first line";
  if (/;(?:\s|$)/.test(bare)) return 'would not split it at ";"';
  if (bare.includes("&")) return 'would lose a failure before "&"';
  if (/\|(?!\s*find(?:str)?\b[^|]*$)/i.test(bare)) return 'would lose a failure before "|"';
  return undefined;
}

/** Git's bash fails to start a batch file if both its path and an argument hold a space. */
const BATCH_FILE = /^(?:"[A-Za-z]:[^"]*\.(?:cmd|bat)"|[A-Za-z]:\S*\.(?:cmd|bat))(?:\s|$)/i;

/** `%NAME%`, `set NAME=`, a path with backslashes, and a switch such as `/c`, which is a drive, mean something else in bash. */
function isWrittenForCmd(command: string): boolean {
  const bare = withoutQuoted(command).replace(/'[^']*'/g, "");
  return (
    /%[A-Za-z_]\w+%|^set \w+=/.test(command) || /[\w.]\\\w|\s\/[A-Za-z](?:\s|$)/.test(bare) || BATCH_FILE.test(command)
  );
}

/** `/p:` and `/nologo`, but not a path or one of the folders that Git's bash has at its root. */
const SWITCH = /(?<=\s["']?)\/(?:[A-Za-z][\w-]*:|(?!(?:bin|dev|etc|proc|tmp|usr)\b)[A-Za-z][\w-]{2,}(?=["'\s;)]|$))/g;

/**
 * Git's bash rewrites an argument that starts with `/` as a path, unless this variable lists how it starts. It cannot
 * list everything, since npm's own scripts depend on the rewriting.
 */
export function keepingSwitches(script: string, env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const starts = new Set([env.MSYS2_ARG_CONV_EXCL, ...(script.match(SWITCH) ?? [])].filter(Boolean));
  return starts.size > 0 ? { MSYS2_ARG_CONV_EXCL: [...starts].join(";") } : {};
}

/** Git for Windows has its bash beside git. The `bash.exe` on the PATH may be WSL's, which has other programs. */
function gitBash(folders: string[]): string | undefined {
  return [path.dirname(gitProgram()), ...folders]
    .filter((folder) => path.isAbsolute(folder))
    .filter((folder) => isProgram(path.join(folder, "git.exe")))
    .flatMap((folder) => ["..", "../.."].map((up) => path.join(folder, up, "bin", "bash.exe")))
    .find(isProgram);
}

/** The shell for a command: bash where there is one, else the system's own. */
export function shellFor(command: string, searchPath: string, { isWindows } = system): Shell {
  // A relative entry would let a file of the project stand in for the shell.
  const folders = searchPath.split(path.delimiter).filter((folder) => path.isAbsolute(folder));
  if (!isWindows) {
    const file = folders.map((folder) => path.join(folder, "bash")).find(isProgram);
    return file ? bash(file) : { kind: "posix", file: "/bin/sh", options: [] };
  }
  const file = isWrittenForCmd(command) && !cmdObjection(command) ? undefined : gitBash(folders);
  return file ? bash(file) : { kind: "cmd" };
}

/** Runs its arguments with their output in a pipe, and gives that a second to drain. A daemon may hold it for ever. */
const THROUGH_PIPE = `exec 3> >(cat); copier=$!
"$@" >&3 2>&3 3>&-; code=$?
exec 3>&-
for _ in {1..50}; do kill -0 $copier 2>/dev/null || break; sleep 0.02; done
exit $code`;

/**
 * A child's output reaches us through a socket. Codex's sandbox on Linux forbids asking what a socket is, and a Node
 * program then prints nothing at all.
 */
export function withRealPipe({ file, options }: PosixShell, args: string[]): string[] {
  const isNeeded = system.name === "linux" && environment().CODEX_SANDBOX_NETWORK_DISABLED && file.endsWith("/bash");
  return isNeeded ? [...options, "-c", THROUGH_PIPE, "bash", file, ...args] : args;
}
