// Runs the built CLI in a Windows Node under Wine, which is not Windows.
import { ensureDependencies, ensureWindowsNode, ensureWine, fail, node } from "./lib/setup.mjs";

if (process.platform !== "linux" || process.arch !== "x64") fail("This needs Wine on Linux x64.");
ensureDependencies();
await ensureWine();
const WINDOWS_NODE = await ensureWindowsNode();
node(["scripts/build.mjs"]);
node(["node_modules/vitest/vitest.mjs", "run", "--project", "windows", ...process.argv.slice(2)], {
  env: { ...process.env, WINDOWS_NODE },
});
console.log(`Wine has no git, Git's bash or PowerShell here, so findings, proof, ci and the agents' hook commands were not run.
Nor was the editor. Its cmd and file system are not Windows' own, and its taskkill cannot end a tree of processes.`);
