// The entry of `cli-main.js`. The extension takes the core from there too, so that the package holds it once.
export * from "./cli/main";
export * from "./vscode/on-demand/core";
