// Times one scratch copy in a process of its own. Usage: node make-copy.mjs <project> <files to take from HEAD>
import { monitorEventLoopDelay } from "node:perf_hooks";
import { loadSource } from "../lib/source.mjs";

const { ScratchCopy, readCommit, readTree } = await loadSource(
  "src/workspace/code/scratch/scratch-copy.ts",
  "src/workspace/code/working-tree.ts",
);
const [root, ...files] = process.argv.slice(2);
const tree = await readTree(root);
const base = await readCommit(root, tree.head, []);
const replacements = new Map(files.map((file) => [file, { id: base.get(file) }]));

const pauses = monitorEventLoopDelay();
pauses.enable();
const start = performance.now();
const copy = await ScratchCopy.open(root, tree, tree.head);
await copy.become(replacements, { withBuildOutputs: false });
const time = performance.now() - start;
await copy.close();
console.log(JSON.stringify({ root: copy.root, time, longestPause: pauses.max / 1e6 }));
