// Times one copy in a process of its own. Its arguments are the project, and the files to take from HEAD.
import { once } from "node:events";
import { monitorEventLoopDelay } from "node:perf_hooks";
import { loadSource } from "../lib/source.mjs";

const { ScratchCopy, readCommit, readTree } = await loadSource(
  "src/core/proof/io/copy/scratch-copy.ts",
  "src/core/code/io/working-tree.ts",
);
const [root, ...files] = process.argv.slice(2);
const tree = await readTree(root);
const base = await readCommit(root, tree.head, []);
const replacements = new Map(files.map((file) => [file, { id: base.get(file) }]));

const check = { command: "npm test", folder: "" };

async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

const pauses = monitorEventLoopDelay();
pauses.enable();
let copy;
const time = await timed(async () => {
  copy = await ScratchCopy.open(root, tree, { base: tree.head, env: process.env });
  await copy.prepare(check, replacements, false);
});
process.send({ time, longestPause: pauses.max / 1e6 });

await once(process, "message");
const again = await timed(() => copy.prepare(check, new Map(), false));
process.send({ again, removal: await timed(() => copy.remove()) });
