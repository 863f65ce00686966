import { definitionOf, isSameWork, wordsIn } from "../approval/definition";
import { identityOf } from "../task/model";
import type { Reading } from "../task/read";
import { endingInFile } from "../task/status";

/** A task file at the base, or on the branch. */
export interface TaskVersion {
  /** From the repository's root. */
  path: string;
  /** Where its checks run, from the root. */
  folder: string;
  reading: Reading;
}

/** One task on both sides. One that is new has no `before`, and one that is gone has no `now`. */
export type TaskPair = { before?: TaskVersion; now: TaskVersion } | { before: TaskVersion; now?: undefined };

type Likeness = (before: TaskVersion, now: TaskVersion) => boolean;

const nameOf = ({ reading }: TaskVersion): string => identityOf(reading.task);
const samePath: Likeness = (before, now) => before.path === now.path;
const sameName: Likeness = (before, now) => nameOf(before) === nameOf(now);
const goalOf = ({ reading }: TaskVersion): string => wordsIn(reading.task.goal?.text ?? "");
export const sameGoal: Likeness = (before, now) => goalOf(before) === goalOf(now);
/** After a task has ended, the next one may well have the same criteria, such as "The tests pass". */
const sameWork: Likeness = (before, now) =>
  isSameWork(definitionOf(before.reading.task), definitionOf(now.reading.task)) &&
  (sameGoal(before, now) || !endingInFile(before.reading.task));

/** The surest sign comes first. */
const LIKENESSES: Likeness[] = [
  (before, now) => samePath(before, now) && (sameName(before, now) || now.reading.error !== undefined),
  (before, now) => before.reading.text === now.reading.text,
  (before, now) => sameName(before, now) && sameWork(before, now),
  (before, now) => samePath(before, now) && sameWork(before, now),
  (before, now) => nameOf(before) !== "" && sameName(before, now),
  sameWork,
];

/** Follows each task of the base to the branch, where it may have another path, id or title. */
export function pairUp(atBase: TaskVersion[], onBranch: TaskVersion[]): TaskPair[] {
  const left = new Set(atBase);
  const origins = new Map<TaskVersion, TaskVersion>();
  for (const isLike of LIKENESSES) {
    for (const now of onBranch.filter((version) => !origins.has(version))) {
      const before = [...left].find((version) => isLike(version, now));
      if (!before) continue;
      origins.set(now, before);
      left.delete(before);
    }
  }
  return [...onBranch.map((now) => ({ before: origins.get(now), now })), ...[...left].map((before) => ({ before }))];
}
