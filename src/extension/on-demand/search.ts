// What finds the task files. Import this with `import()`: it is needed only after activation.
export { globMatcher } from "../../judge/globs";
export { findTasks, useTask } from "../../workspace/places";
