// The plans and specs of a project, and those that its agents had approved.
import fs from "node:fs";
import path from "node:path";
import picomatch from "picomatch";
import { walk } from "../../code/io/plain-folder";
import { digest } from "../../common/digest";
import { messageOf, TaskError } from "../../common/errors";
import {
  errorCode,
  isInside,
  namesIn,
  projectRoot,
  realPath,
  relativePath,
  stateHome,
  textOf,
  toPosix,
  writePrivate,
} from "../../common/io/paths";
import { mainCheckoutOf } from "../../history/io/worktrees";
import { ProjectSecrets } from "../../secrets/io/project-secrets";
import { readIssueText, taskFromIssue } from "../../task/import/issue/issue";
import {
  looksLikePlan,
  NO_LONGER_A_PLAN,
  PLAN_PLACES,
  SPEC_FILES,
  type SpecRole,
} from "../../task/import/plan/formats";
import { taskFromPlan, type PlanFile } from "../../task/import/plan/plan";
import type { NewTask } from "../../task/new-task";
import type { PlanOffer } from "../plan-offer";

const MOST_OFFERED = 5;
/** The newest few are read, so that one whose steps are all done can give way. */
const MOST_READ = 12;
const FILES_SEARCHED = 2000;

const keptPlansFolder = (): string => path.join(stateHome(), "plans");

/** A plan that was approved in a worktree is offered in each checkout. */
export function keptPlansOf(folder: string): string {
  const root = projectRoot(folder);
  return path.join(keptPlansFolder(), digest(mainCheckoutOf(root) ?? root));
}

/** It replaces that agent's last plan for the project. Secrets are masked, since its text may go into a task file. */
export const keepPlan = (folder: string, agentName: string, text: string): void =>
  writePrivate(path.join(keptPlansOf(folder), `${agentName}.md`), new ProjectSecrets([folder]).maskNotes(text));

/** The files of a spec, if this is the folder of one. */
function specFilesIn(folder: string): { file: string; role: SpecRole }[] {
  const expanded = (name: string): string[] => {
    const [above = "", below] = name.split("/*/");
    return below ? namesIn(path.join(folder, above)).map((each) => path.join(above, each, below)) : [name];
  };
  return (Object.keys(SPEC_FILES) as SpecRole[]).flatMap((role) =>
    SPEC_FILES[role].flatMap(expanded).flatMap((name) => {
      const file = path.join(folder, name);
      return fs.existsSync(file) ? { file, role } : [];
    }),
  );
}

const isFolder = (file: string): boolean => fs.statSync(file, { throwIfNoEntry: false })?.isDirectory() ?? false;

/** "003-renew-loans" and "2026-03-01-renew_loans_1ee4af34.plan.md" are both "Renew loans". */
function titleOfName(file: string): string {
  const name = path.basename(file).replace(/^[\d-]+-|(?:_[\da-f]{8})?(?:\.plan)?\.md$/g, "");
  return name.replace(/[-_]+/g, " ").replace(/^./, (letter) => letter.toUpperCase());
}

/** Agents write the project's own path into commands, where it would lead out of a worktree or of proof's copy. */
function withoutOwnPath(text: string, folder: string): string {
  const own = toPosix(folder);
  return text.replaceAll(`cd ${own} && `, "").replaceAll(`cd ${own}/`, "cd ");
}

/** A pasted or piped text is an issue or a plan. All of it is kept in the task, which has no file to link to. */
export function taskFromText(text: string, folder: string): NewTask {
  if (!looksLikePlan(text)) return taskFromIssue(text);
  return {
    ...taskFromPlan([{ name: "The plan", text: withoutOwnPath(text, folder) }], "The plan is carried out"),
    description: text,
  };
}

async function textOfFile(file: string, name: string): Promise<string> {
  try {
    return await readIssueText(fs.createReadStream(file), name);
  } catch (error) {
    if (error instanceof TaskError) throw error;
    if (errorCode(error) === "ENOENT") throw new TaskError(`${name} does not exist.`);
    throw new TaskError(`${name} could not be read: ${messageOf(error)}`);
  }
}

/** The new task for an issue, a plan or a spec's folder. `folder` is the task file's, and `name` stands for it in messages. */
export async function taskFromFile(given: string, folder: string, name: string): Promise<NewTask> {
  const root = projectRoot(folder);
  // Requirements or tasks alone are half of a spec.
  const beside = realPath(path.dirname(given)) === root ? [] : specFilesIn(path.dirname(given));
  const isPart = beside.length > 1 && beside.some(({ file }) => file === path.resolve(given));
  const source = realPath(isPart ? path.dirname(given) : given);
  const parts = isFolder(source)
    ? specFilesIn(source).filter(({ file }) => textOf(file)?.trim())
    : [{ file: source, role: undefined }];
  if (parts.length === 0)
    throw new TaskError(
      `${name} is a folder, and holds no spec. Give a file, or a folder with requirements.md, spec.md, proposal.md or tasks.md.`,
    );
  const files: PlanFile[] = [];
  for (const { file, role } of parts) {
    const shown = role ? relativePath(source, file) : name;
    files.push({ name: shown, role, text: await textOfFile(file, shown) });
  }
  const whole = files.map(({ text }) => text).join("\n\n");
  const isInProject = isInside(root, source);
  const isInPlace =
    isInside(realPath(keptPlansFolder()), source) ||
    /(?:^|[^a-z])plans?(?![a-z])/i.test(isInProject ? relativePath(root, source) : path.basename(source));
  if (!isFolder(source) && !isInPlace && !looksLikePlan(whole)) return taskFromIssue(whole);
  const task = taskFromPlan(
    files.map((file) => ({ ...file, text: withoutOwnPath(file.text, folder) })),
    titleOfName(source),
  );
  // An agent may not be allowed to read outside the project, and a teammate cannot.
  return isInProject ? { ...task, plan: relativePath(realPath(folder), source) } : { ...task, description: whole };
}

async function planPathsIn(folder: string): Promise<string[]> {
  const isPlace = picomatch(
    PLAN_PLACES.map((glob) => glob.replace(/\/$/, "")),
    { dot: true },
  );
  const tops = PLAN_PLACES.flatMap((glob) =>
    (/^\{([^*]*?)\}\//.exec(glob)?.[1] ?? glob).split(",").map((start) => start.replace(/\/.*/, "")),
  );
  const files = await walk(folder, FILES_SEARCHED, (name) => !tops.includes(name.replace(/\/.*/, "")));
  const specs = files.filter((file) => /\.md$/.test(file)).map((file) => path.posix.dirname(file));
  return [...new Set([...files.filter((file) => file.endsWith(".md")), ...specs])]
    .filter((name) => isPlace(name) && !NO_LONGER_A_PLAN.test(isFolder(path.join(folder, name)) ? `${name}/` : name))
    .map((name) => path.join(folder, name));
}

const changeOf = (file: string): number =>
  Math.max(
    0,
    ...(isFolder(file) ? specFilesIn(file).map((part) => part.file) : [file]).map(
      (each) => fs.statSync(each, { throwIfNoEntry: false })?.mtimeMs ?? 0,
    ),
  );

/** The editor asks after each change to the project. */
const offers = new Map<string, { changedAt: number; task?: NewTask }>();

async function offerOf(file: string, changedAt: number, folder: string): Promise<PlanOffer> {
  if (offers.get(file)?.changedAt !== changedAt)
    offers.set(file, { changedAt, task: await taskFromFile(file, folder, file).catch(() => undefined) });
  const { title, goal = "", steps = [] } = offers.get(file)?.task ?? {};
  const isKept = isInside(keptPlansFolder(), file);
  const place = isKept ? `Approved in ${path.basename(file, ".md")}` : relativePath(folder, file);
  const stepsDone = steps.filter(({ checked }) => checked).length;
  // One that cannot be read is offered too, and says why when it is chosen.
  const shown = title ?? (goal || titleOfName(file));
  return {
    file,
    title: shown,
    place,
    isKept,
    changedAt: new Date(changedAt).toISOString(),
    steps: steps.length,
    stepsDone,
  };
}

/** The newest first. A checkout gives all files one time, and then the date or number in a name decides. */
export async function recentPlans(folder: string): Promise<PlanOffer[]> {
  const kept = keptPlansOf(folder);
  const minuteOf = (time: number): number => Math.floor(time / 60_000);
  const newest = [
    ...namesIn(kept)
      .filter((name) => name.endsWith(".md"))
      .map((name) => path.join(kept, name)),
    ...(await planPathsIn(folder)),
  ]
    .map((file) => ({ file, changedAt: changeOf(file) }))
    .filter(({ changedAt }) => changedAt > 0)
    .sort(
      (a, b) =>
        minuteOf(b.changedAt) - minuteOf(a.changedAt) ||
        Number(isInside(kept, b.file)) - Number(isInside(kept, a.file)) ||
        b.file.localeCompare(a.file, "en", { numeric: true }),
    )
    .slice(0, MOST_READ);
  const all = await Promise.all(newest.map(({ file, changedAt }) => offerOf(file, changedAt, folder)));
  const isDone = ({ steps, stepsDone }: PlanOffer): number => Number(steps > 0 && steps === stepsDone);
  return all.sort((a, b) => isDone(a) - isDone(b)).slice(0, MOST_OFFERED);
}
