// What finds the task files and the connected agents. Import this with `import()`: it is needed only after activation.
export { connections } from "../../connect/status";
export { globMatcher } from "../../../core/common/globs";
export { findTasks, useTask } from "../../../core/places";
