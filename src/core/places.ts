// Where things are. This file has no code of its own, so a bundle takes in only the parts that it uses: the hook before
// every edit and the extension's activation cannot afford to load `service.ts`.
export { isByProduct, isOurs } from "./code/io/by-products";
export { removeAbandonedCopies } from "./proof/io/copy/homes";
export { codeFolders } from "./code/io/plain-folder";
export { branchTaskNameIn } from "./project/io/locate";
export { otherListsIn, tagFilesOf } from "./project/io/find-tasks";
export { borrowedTask, locateTask, readSelection, taskFileIn } from "./project/io/locate";
export { archivedCopies, homeOfCopy } from "./project/io/past-tasks";
export { findTasks, projectTasks, resolveTask, useTask } from "./project/io/find-tasks";
export { testCommandsIn } from "./check/io/suggested-checks";
export { otherWorktrees, type Worktree } from "./project/io/find-tasks";
export { mayBeAtLimit, renewLock } from "./history/io/across-worktrees";
export { locksFolder } from "./history/io/tickets";
export { mainCheckoutOf, worktreeRegisterOf } from "./history/io/worktrees";
export * from "./common/io/paths";
export { terminalEnvironment } from "./check/io/terminal-environment";
export { journalsAt } from "./history/io/keys";
