import fs from "node:fs";
import path from "node:path";
import { smallText } from "../../code/io/changes";
import { git, records } from "../../code/io/git";
import type { Tree } from "../../code/tree";
import { environment } from "../../common/io/caller";
import { LOOP_VARIABLE, ROLE_VARIABLE } from "../../common/io/paths";
import { isTaskFileName } from "../../common/our-files";
import { statusOf, type FileChange } from "../../findings/change";
import { runTurn, type Turn, type TurnOptions } from "../../loop/io/agent-turn";
import type { AgentCommand } from "../../loop/io/agents";
import { statOf } from "../../proof/io/copy/disk";
import { ProjectCopy } from "../../proof/io/copy/project-copy";

export interface Project {
  root: string;
  tree: Tree;
  base: string;
  /** From the root. */
  taskPath: string;
}

/** Each file that git does not ignore, with what changes when it is written. */
async function stampsIn(root: string): Promise<Map<string, string>> {
  const files = records(await git(root, ["ls-files", "-z", "--cached", "--others", "--exclude-standard"]));
  return new Map(
    files.flatMap((file) => {
      const stats = statOf(path.join(root, file));
      return stats ? [[file, `${stats.size} ${stats.ctimeMs}`] as const] : [];
    }),
  );
}

async function editsSince(before: Map<string, string>, copy: string, root: string): Promise<FileChange[]> {
  const now = await stampsIn(copy);
  const written = [...new Set([...before.keys(), ...now.keys()])].filter((file) => before.get(file) !== now.get(file));
  const changes = written.map((file): FileChange => {
    const [was, is] = [before.has(file) ? smallText(root, file) : "", now.has(file) ? smallText(copy, file) : ""];
    const status = statusOf(before.has(file), now.has(file));
    return { file, status, id: "", before: was ?? "", after: is ?? "", unread: was === undefined || is === undefined };
  });
  // An agent may try an edit, and take it back.
  return changes.filter(
    ({ status, before, after, unread }) => status !== "modified" || unread === true || before !== after,
  );
}

/** Lets an agent work in a copy that is removed afterwards, and resolves to what it changed there. */
export async function turnInCopy(
  { root, tree, base, taskPath }: Project,
  agent: AgentCommand,
  request: string,
  options: TurnOptions,
): Promise<{ turn: Turn; edits: FileChange[] }> {
  const copy = await ProjectCopy.open(root, tree, {
    base,
    env: { ...environment(), ...options.env },
    signal: options.signal,
  });
  try {
    const { folder: cwd, env } = await copy.prepare({ command: "", folder: "" }, new Map(), true);
    // They hold the first agent's notes.
    for (const file of (await stampsIn(cwd)).keys()) if (isTaskFileName(file)) fs.rmSync(path.join(cwd, file));
    fs.rmSync(path.join(cwd, taskPath), { force: true });
    const before = await stampsIn(cwd);
    const own = { [ROLE_VARIABLE]: "second-opinion", [LOOP_VARIABLE]: undefined, TASKSTATE_HOOKS: "off" };
    const call = { cwd, env: { ...options.env, ...env, ...own }, prompt: request.replaceAll(`${root}/`, `${cwd}/`) };
    const turn = await runTurn(agent, call, options);
    return { turn, edits: await editsSince(before, cwd, root) };
  } finally {
    await copy.remove();
  }
}
