// The readers, the judge and their libraries. Import this with `import()`: a window with no task never loads it.
export { fromPanel } from "../../../../webview/protocol";
export { commandOfAgent, LOOP_AGENTS, ownCommand, programOf } from "../../../core/loop/io/agents";
export { runLoop } from "../../../core/loop/io/run-loop";
export { taskFromIssue } from "../../../core/task/import/issue/issue";
export { readTask } from "../../../core/task/read";
export { criteriaOfRows, slugOf } from "../../../core/task/new-task";
export { summarise, summariseIn, TaskService } from "../../../core/service";
