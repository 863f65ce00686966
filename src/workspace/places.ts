// Where things are. This file has no code of its own, so a bundle takes in only the parts that it uses: the hook before
// every edit and the extension's activation cannot afford to load `service.ts`.
export { isByProduct, isOurs } from "./code/by-products";
export { removeAbandonedCopies } from "./code/scratch/homes";
export { codeFolders } from "./code/walk";
export { branchTaskNameIn } from "./discovery/branch-task";
export { otherListsIn, tagFilesOf } from "./discovery/lists";
export { borrowedTask, locateTask, readSelection, taskFileIn } from "./discovery/locate";
export { archivedCopies, homeOfCopy } from "./discovery/past-tasks";
export { findTasks, projectTasks, resolveTask, useTask } from "./discovery/tasks";
export { testCommandsIn } from "./discovery/test-commands";
export { otherWorktrees, type Worktree } from "./discovery/worktree-tasks";
export { mayBeAtLimit, renewLock } from "./files/across-worktrees";
export { locksFolder } from "./files/tickets";
export { mainCheckoutOf, worktreeRegisterOf } from "./files/worktrees";
export * from "./files/paths";
export { terminalEnvironment } from "./process/environment";
export { journalsAt } from "./store/keys";
