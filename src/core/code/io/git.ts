import { spawn } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { TaskError } from "../../common/errors";
import { environment } from "../../common/io/caller";
import { errorCode, gitRoot } from "../../common/io/paths";
import { gitFoldersOf } from "../../history/io/worktrees";
import { decodeNames, encodeNames } from "./file-names";
import { sharedRead } from "./shared-reads";

/** Inside a git hook or alias these describe the caller's repository and command, which need not be ours. */
export const CALLER_VARIABLES = new Set([
  "GIT_ALTERNATE_OBJECT_DIRECTORIES",
  "GIT_ATTR_SOURCE",
  "GIT_COMMON_DIR",
  "GIT_CONFIG",
  "GIT_DIR",
  "GIT_GLOB_PATHSPECS",
  "GIT_GRAFT_FILE",
  "GIT_ICASE_PATHSPECS",
  "GIT_IMPLICIT_WORK_TREE",
  "GIT_INDEX_FILE",
  "GIT_INTERNAL_SUPER_PREFIX",
  "GIT_LITERAL_PATHSPECS",
  "GIT_NAMESPACE",
  "GIT_NOGLOB_PATHSPECS",
  "GIT_OBJECT_DIRECTORY",
  "GIT_PREFIX",
  "GIT_QUARANTINE_PATH",
  "GIT_SHALLOW_FILE",
  "GIT_WORK_TREE",
]);

const SETTINGS = [
  // A file system monitor starts a daemon, and the LFS filter stores objects and installs hooks, all under `.git`.
  "core.fsmonitor=false",
  "filter.lfs.process=",
  "filter.lfs.clean=",
  "filter.lfs.required=false",
  // Other values change output that we parse, or make git refuse our options.
  "submodule.recurse=false",
  "color.ui=false",
  "color.grep=false",
  "color.diff=false",
  "log.showSignature=false",
  "log.showRoot=true",
  "log.diffMerges=separate",
  "log.follow=false",
  "i18n.logOutputEncoding=UTF-8",
].flatMap((setting) => ["-c", setting]);

const NO_GIT = "Git was not found. Install it, or add its folder to PATH.";

export function gitEnvironment(): NodeJS.ProcessEnv {
  const inherited = Object.entries(environment()).filter(([name]) => !CALLER_VARIABLES.has(name.toUpperCase()));
  return Object.fromEntries(inherited);
}

function run(root: string, args: string[], input: string, env: NodeJS.ProcessEnv, mostBytes: number): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const child = spawn("git", ["-C", root, "--no-optional-locks", ...SETTINGS, ...args], {
      env,
      windowsHide: true,
    });
    const output: Buffer[] = [];
    const complaints: Buffer[] = [];
    child.on("error", (error) => reject(errorCode(error) === "ENOENT" ? new TaskError(NO_GIT) : error));
    let bytes = 0;
    child.stdout.on("data", (chunk: Buffer) => {
      bytes += chunk.length;
      if (bytes <= mostBytes) output.push(chunk);
      else child.kill();
    });
    child.stderr.on("data", (chunk: Buffer) => complaints.push(chunk));
    child.on("close", (code, signal) => {
      const complaint = Buffer.concat(complaints).toString().trim();
      if (code === 0 && bytes <= mostBytes) resolve(Buffer.concat(output));
      else reject(new Error(complaint || `git ${args[0] ?? ""} ended with ${signal ?? code ?? ""}.`));
    });
    // Git may end before it has read its input. Its exit code says why.
    child.stdin.on("error", () => undefined);
    if (input) child.stdin.end(encodeNames(input));
    else child.stdin.destroy();
  });
}

/** As `git`, for output that need not be text. It rejects if there is more of it than `mostBytes`. */
export const gitBytes = (root: string, args: string[], input = "", mostBytes = Infinity): Promise<Buffer> =>
  sharedRead([root, args, input, mostBytes], () => runSparingIndex(root, args, input, mostBytes));

async function runSparingIndex(root: string, args: string[], input: string, mostBytes: number): Promise<Buffer> {
  const { own, shared } = gitFoldersOf(gitRoot(root) ?? root);
  if (!fs.existsSync(path.join(own, "info", "sparse-checkout")))
    return run(root, args, input, gitEnvironment(), mostBytes);
  // Even to read a sparse index, git stores the trees of what is staged. Here it gets another place for them.
  const objects = fs.mkdtempSync(path.join(os.tmpdir(), "taskstate-objects-"));
  try {
    fs.mkdirSync(path.join(objects, "info"));
    fs.writeFileSync(path.join(objects, "info", "alternates"), `${path.join(shared, "objects")}\n`);
    return await run(root, args, input, { ...gitEnvironment(), GIT_OBJECT_DIRECTORY: objects }, mostBytes);
  } finally {
    fs.rmSync(objects, { recursive: true, force: true });
  }
}

/** Runs a git command that only reads. It rejects unless git exits with 0. */
export async function git(root: string, args: string[], input?: string): Promise<string> {
  const output = await gitBytes(root, args, input);
  return args.includes("-z") ? decodeNames(output) : output.toString();
}

/** As `git`, for a question whose answer may be "there is none". */
export async function gitLine(root: string, args: string[]): Promise<string | undefined> {
  return (await git(root, args).catch(() => "")).trim() || undefined;
}

export const records = (output: string): string[] => output.split("\0").filter(Boolean);

export const lines = (output = ""): string[] => output.split("\n").filter(Boolean);

export async function commitOf(root: string, ref: string): Promise<string | undefined> {
  try {
    return (await git(root, ["rev-parse", "--verify", "--end-of-options", `${ref}^{commit}`])).trim();
  } catch (error) {
    // Without git, "no such commit" would be the wrong thing to tell anyone.
    if (error instanceof TaskError && error.message === NO_GIT) throw error;
    return undefined;
  }
}

/** Those of the paths, given from the root, that git ignores. */
export async function ignoredPaths(root: string, paths: string[]): Promise<Set<string>> {
  // The prefix keeps a name that starts with a colon from being read as an option of the pathspec.
  const input = paths.map((file) => `./${file}\0`).join("");
  const listing = input && (await git(root, ["check-ignore", "--stdin", "-z"], input).catch(() => ""));
  return new Set(records(listing).map((file) => file.slice(2)));
}
