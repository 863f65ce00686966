// What finds the task files and the connected agents. Import this with `import()`: it is needed only after activation.
export { connections } from "../../agents/connect/status";
export { globMatcher } from "../../judge/globs";
export { findTasks, useTask } from "../../workspace/places";
