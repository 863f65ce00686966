// Where things are. This file has no code of its own, so a bundle takes in only the parts that it uses: the hook before
// every edit and the extension's activation cannot afford to load `service.ts`.
export { isByProduct } from "./code/by-products";
export * from "./common/our-files";
export { removeAbandonedCopies } from "./proof/io/copy/temporary-folders";
export { codeFolders } from "./code/io/plain-folder";
export { borrowedTask, branchTaskNameIn, locateTask, readSelection, taskFileIn } from "./project/io/locate";
export {
  archivedCopies,
  findTasks,
  homeOfCopy,
  otherListsIn,
  otherWorktrees,
  projectTasks,
  resolveTask,
  tagFilesOf,
  useTask,
  type Worktree,
} from "./project/io/find-tasks";
export { testCommandsIn } from "./check/io/suggested-checks";
export { locksFolder, renewLock } from "./history/io/task-lock";
export { mainCheckoutOf, mayBeAtLimit, worktreeRegisterOf } from "./history/io/worktrees";
export * from "./common/io/paths";
export { terminalEnvironment } from "./check/io/terminal-environment";
export { journalsAt } from "./history/io/keys";
