import fs from "node:fs";
import path from "node:path";
import { globMatcher } from "../../judge/globs";
import type { Snapshot } from "../../judge/snapshot";
import { resolveWaiting } from "../../judge/waiting";
import { progressOf, titleOf, verdictLabel } from "../../present/wording";
import { messageOf } from "../../task/errors";
import type { StatusCategory } from "../../task/status";
import { updateFile } from "../files/safe-write";
import { gitLine, records } from "../code/git";
import { locateTask, readSelection, selectionFile, type Selection } from "./locate";
import { gitRoot, isInside, isTaskFileName, projectRoot, realPath } from "../files/paths";
import type { TaskService } from "../service";
import { walk } from "../code/walk";

const MAX_FILES_SEARCHED = 500_000;

/** Every task file below a folder, nearest first. Ignored folders are skipped, but an ignored task file is found. */
export async function findTasks(folder: string, patterns: string[] = [], askGit = true): Promise<string[]> {
  const listing =
    askGit && gitRoot(folder)
      ? await gitLine(folder, ["ls-files", "--others", "--ignored", "--exclude-standard", "--directory", "-z"])
      : "";
  const ignored = new Set(records(listing ?? ""));
  const isExtra = globMatcher(patterns, "");
  const files = await walk(folder, MAX_FILES_SEARCHED, (name) => ignored.has(`${name}/`));
  return files.filter((file) => isTaskFileName(file) || isExtra(file)).map((file) => path.join(folder, file));
}

/** As `locateTask`; failing that, the repository's only task, wherever it is; of several, the only one that `fits`. */
export async function resolveTask(
  folder: string,
  fits: (file: string) => boolean = () => true,
): Promise<string | undefined> {
  const [near, root] = [locateTask(folder), gitRoot(folder)];
  const all = near || !root ? [] : await findTasks(root);
  const candidates = all.length > 1 ? all.filter(fits) : all;
  return near ?? (candidates.length === 1 ? candidates[0] : undefined);
}

/** The tasks of the project around a folder. The one in use is among them, whatever its name. */
export async function projectTasks(folder: string, inUse?: string, patterns?: string[]): Promise<string[]> {
  const files = await findTasks(projectRoot(folder), patterns);
  return inUse && !files.some((file) => realPath(file) === realPath(path.resolve(inUse)))
    ? [path.resolve(inUse), ...files]
    : files;
}

/** Picks the task that the panel, the CLI and the hooks use in the project around `folder`. */
export async function useTask(folder: string, file: string): Promise<void> {
  const real = realPath(folder);
  const root = gitRoot(folder) ?? (isInside(real, realPath(file)) ? real : projectRoot(path.dirname(file)));
  // A repository inside the project has a pick of its own, which its hooks go by.
  const roots = [...new Set([gitRoot(path.dirname(file)) ?? root, root])];
  const picked = path.join(realPath(path.dirname(file)), path.basename(file));
  fs.mkdirSync(path.dirname(selectionFile()), { recursive: true });
  await updateFile(selectionFile(), () => {
    const others = Object.entries(readSelection()).filter(([other]) => !roots.includes(other));
    const tasks = Object.fromEntries([...others, ...roots.map((each) => [each, picked] as const)]);
    return JSON.stringify({ v: 1, tasks } satisfies Selection, null, 2);
  });
}

export interface TaskSummary {
  file: string;
  id: string | null;
  title: string;
  status: string | null;
  statusCategory: StatusCategory;
  /** Null for a file that does not parse. */
  verdict: Snapshot["verdict"] | null;
  checklist: boolean;
  ended: Snapshot["ended"];
  /** The verdict and the progress, in words. */
  label: string;
  priority: string | null;
  assignee: string | null;
  workUnit: string | null;
  dependsOn: string[];
  waitsOn: string[];
  problems: string[];
}

export async function summarise(services: TaskService[], codeVersion?: number): Promise<TaskSummary[]> {
  const summaries = [];
  for (const service of services) {
    const { file } = service;
    const snapshot = await service.snapshot({ codeVersion }).catch(messageOf);
    if (typeof snapshot === "string") {
      const blank = {
        id: null,
        status: null,
        verdict: null,
        ended: null,
        priority: null,
        assignee: null,
        workUnit: null,
        dependsOn: [],
      };
      summaries.push({
        ...blank,
        file,
        title: path.basename(file),
        statusCategory: "blocked" as const,
        checklist: false,
        label: "Unreadable",
        problems: [snapshot],
        settled: false,
      });
      continue;
    }
    const { task, statusCategory, verdict, checklist, ended } = snapshot;
    const progress = progressOf(snapshot);
    summaries.push({
      file,
      id: task.id?.text ?? null,
      title: titleOf(snapshot),
      status: task.status?.text ?? null,
      statusCategory: ended ? (ended.how === "finish" ? ("done" as const) : ("cancelled" as const)) : statusCategory,
      verdict,
      checklist,
      ended,
      label: ended
        ? verdictLabel(snapshot)
        : checklist
          ? progress.label
          : `${verdictLabel(snapshot)}, ${progress.label}`,
      priority: task.priority?.text ?? null,
      assignee: task.assignee?.text ?? null,
      workUnit: task.workUnit?.text ?? null,
      dependsOn: task.dependsOn.map(({ text }) => text),
      problems: [],
      // A checklist has no verdict, so its ticks are all there is to go by.
      settled: ended
        ? ended.how === "finish"
        : checklist
          ? progress.total > 0
            ? progress.done === progress.total
            : statusCategory === "done"
          : verdict === "done",
    });
  }
  const waiting = resolveWaiting(summaries);
  return summaries.map(({ settled: _, ...summary }, index) => ({
    ...summary,
    waitsOn: waiting[index]?.waitsOn ?? [],
    problems: [...summary.problems, ...(waiting[index]?.problems ?? [])],
  }));
}
