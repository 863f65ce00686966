// The readers, the judge and their libraries. Import this with `import()`: a window with no task never loads it.
export { fromPanel } from "../../../webview/protocol";
export { commandOfAgent, LOOP_AGENTS, ownCommand, programOf } from "../../agents/loop/commands";
export { runLoop } from "../../agents/loop/run-loop";
export { taskFromIssue } from "../../task/issue";
export { readTask } from "../../task/read";
export { criteriaOfRows, slugOf } from "../../task/template";
export { summarise, summariseIn, TaskService } from "../../workspace/service";
