// The one file that starts git.
import { AsyncLocalStorage } from "node:async_hooks";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { simpleGit, type SimpleGit } from "simple-git";
import { messageOf, TaskError } from "../../common/errors";
import { environment } from "../../common/io/caller";
import { gitRoot, isProgram } from "../../common/io/paths";
import { gitFolderOf, sharedGitFolderOf } from "../../history/io/worktrees";
import { decodeNames, encodeNames } from "../file-names";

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
  "filter.lfs.smudge=",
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
];

const NO_GIT = "Git was not found. Install it, or add its folder to PATH.";

/** The editor puts its `git.path` setting here, from where it also reaches what the editor starts. */
export const GIT_VARIABLE = "TASKSTATE_GIT";

/** That setting is a path, or several of which the first that exists counts. A relative one could be a project's file. */
export const gitOfSetting = (setting: string | string[] | null | undefined): string | undefined =>
  [setting ?? []].flat().find((file) => path.isAbsolute(file) && isProgram(file));

export const gitProgram = (): string => environment()[GIT_VARIABLE] || "git";

function gitEnvironment(): NodeJS.ProcessEnv {
  const inherited = Object.entries(environment()).filter(([name]) => !CALLER_VARIABLES.has(name.toUpperCase()));
  // Without this, `git status` rewrites the index.
  return { ...Object.fromEntries(inherited), GIT_OPTIONAL_LOCKS: "0" };
}

function clientFor(root: string, env: NodeJS.ProcessEnv, input: string): SimpleGit {
  return simpleGit({
    baseDir: root,
    binary: gitProgram(),
    config: SETTINGS,
    input: () => encodeNames(input),
    // The guards are for variables and settings that come from strangers. These are the user's own, or ours.
    allowEnvironment: Object.keys(env),
    allowConfig: ["*"],
    unsafe: {
      allowUnsafeConfigEnvCount: true,
      allowUnsafeConfigPaths: true,
      allowAbbreviatedOptions: true,
      allowUnsafeCustomBinary: true,
    },
    // By default it stops reading 50 ms after git has exited, which on a busy machine cuts a listing short.
    completion: { onClose: true, onExit: false },
    // By default an exit code counts only if git also complains.
    errors(error, { exitCode, stdErr }) {
      if (exitCode === 0) return error;
      const complaint = Buffer.concat(stdErr).toString().trim();
      return Buffer.from(complaint || `git ended with ${exitCode}.`);
    },
  }).env(env);
}

/** Git translates its complaints, but not the name of a setting. */
function withRemedy(error: unknown, root: string): unknown {
  const complaint = messageOf(error);
  if (complaint.includes(`spawn ${gitProgram()} ENOENT`)) return new TaskError(NO_GIT);
  const remedy = /git config .*safe\.directory .*/.exec(complaint)?.[0].trim();
  return remedy ? new TaskError(`Another user owns ${gitRoot(root) ?? root}. If you trust it, run: ${remedy}`) : error;
}

async function run(root: string, args: string[], input: string, env: NodeJS.ProcessEnv): Promise<Buffer> {
  const output: Buffer[] = [];
  const client = clientFor(root, env, input).outputHandler((_, stdout) => {
    stdout.on("data", (chunk: Buffer) => output.push(chunk));
    // simple-git waits 50 ms more for a command that has sent no chunk.
    stdout.once("end", () => stdout.emit("data", Buffer.alloc(0)));
  });
  try {
    // `raw` also makes a string of the output, and blobs may be too long for one.
    await (args[0] === "cat-file" ? client.binaryCatFile(args.slice(1)) : client.raw(args));
  } catch (error) {
    throw withRemedy(error, root);
  }
  return Buffer.concat(output);
}

/** Even to read a sparse index, git stores the trees of what is staged. Here it gets another place for them. */
async function runLeavingNoObject(root: string, args: string[], input: string): Promise<Buffer> {
  const checkout = gitRoot(root) ?? root;
  if (!fs.existsSync(path.join(gitFolderOf(checkout), "info", "sparse-checkout")))
    return run(root, args, input, gitEnvironment());
  const objects = fs.mkdtempSync(path.join(os.tmpdir(), "taskstate-objects-"));
  try {
    fs.mkdirSync(path.join(objects, "info"));
    fs.writeFileSync(
      path.join(objects, "info", "alternates"),
      `${path.join(sharedGitFolderOf(checkout), "objects")}\n`,
    );
    return await run(root, args, input, { ...gitEnvironment(), GIT_OBJECT_DIRECTORY: objects });
  } finally {
    fs.rmSync(objects, { recursive: true, force: true });
  }
}

const sharedAnswers = new AsyncLocalStorage<Map<string, Promise<Buffer>>>();
let sharers = 0;

/** Within `work`, git is asked each question once. It is for judging many tasks at one moment, and never around a run. */
export async function sharingGitReads<T>(work: () => Promise<T>): Promise<T> {
  sharers++;
  try {
    return await sharedAnswers.run(new Map(), work);
  } finally {
    // While it is on, every promise in the process costs more, other extensions' too.
    if (--sharers === 0) sharedAnswers.disable();
  }
}

/** As `git`, for output that need not be text. */
export function gitBytes(root: string, args: string[], input = ""): Promise<Buffer> {
  const known = sharedAnswers.getStore();
  const question = JSON.stringify([root, args, input]);
  const answer = known?.get(question) ?? runLeavingNoObject(root, args, input);
  known?.set(question, answer);
  return answer;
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

/** Why git cannot read this repository at all, if it cannot. */
export function gitProblem(root: string): Promise<string | undefined> {
  return git(root, ["rev-parse", "--git-dir"]).then(
    () => undefined,
    (error: unknown) => messageOf(error).trim(),
  );
}

export async function commitOf(root: string, ref: string): Promise<string | undefined> {
  const commit = await gitLine(root, ["rev-parse", "--verify", "--end-of-options", `${ref}^{commit}`]);
  // "No such commit" would then be the wrong thing to tell anyone.
  const problem = commit ? undefined : await gitProblem(root);
  if (problem) throw new TaskError(problem);
  return commit;
}

/** Where nothing matches, `check-ignore` and `grep` end with 1 and no complaint. Any other failure is no answer. */
export function unlessNoMatch(error: unknown): string {
  if (messageOf(error).trim() === "git ended with 1.") return "";
  throw error;
}

/** Those of the paths, given from the root, that git ignores. */
export async function ignoredPaths(root: string, paths: string[]): Promise<Set<string>> {
  // The prefix keeps a name that starts with a colon from being read as an option of the pathspec.
  const input = paths.map((file) => `./${file}\0`).join("");
  const listing = input && (await git(root, ["check-ignore", "--stdin", "-z"], input).catch(unlessNoMatch));
  return new Set(records(listing).map((file) => file.slice(2)));
}

export type Settings = [key: string, value: string][];

/** Git's settings here. Section and key names are in lower case, and a key with no value has "true". */
export async function settingsOf(root: string): Promise<Settings> {
  return records(await git(root, ["config", "--list", "-z"])).map((entry) => {
    const [key = "", value = "true"] = entry.split("\n");
    return [key, value];
  });
}

/** Whether a stash of the last day took this untracked path. Its callers cannot wait, and simple-git has no way not to. */
export function wasStashedToday(folder: string, name: string): boolean {
  const ask = (...args: string[]): string[] => {
    const { status, stdout } = spawnSync(gitProgram(), args, { cwd: folder, env: gitEnvironment(), windowsHide: true });
    return status === 0 ? lines(stdout.toString()) : [];
  };
  // A stash's third parent has the files that git did not track.
  const stashes = ask("log", "--walk-reflogs", "--no-show-signature", "--format=%P", "refs/stash", "--");
  const untracked = stashes.flatMap((parents) => parents.split(" ")[2] ?? []);
  return untracked.length > 0 && ask("rev-list", "--since=1.day", ...untracked, "--", name).length > 0;
}
