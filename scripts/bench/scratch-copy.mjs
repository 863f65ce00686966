import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { repository, scratchFolder } from "../../test/support/project.mjs";
import { median, ms, race, report, reportRatio } from "./measure.mjs";

const sources = Array.from({ length: 50_000 }, (_, index) => [
  `packages/p${index % 50}/src/m${index % 500}/file-${index}.js`,
  `export const n = ${index};\n`,
]);
const project = repository({ ".gitignore": "node_modules\n", ...Object.fromEntries(sources) });

// As in a real install, most files are small and a few binaries hold most of the bytes: 20,020 files, 300 MB.
const text = randomBytes(2500).toString("hex");
for (let index = 0; index < 20_000; index++)
  project.write({ [`node_modules/d${index % 500}/lib${index % 2000}/file-${index}.js`]: text });
for (let index = 0; index < 20; index++) project.write({ [`node_modules/d${index}/native.node`]: randomBytes(1e7) });

const maker = fileURLToPath(new URL("make-copy.mjs", import.meta.url));
const pauses = [];

/** Comes before every timed job, so that none pays for writing out what the one before it left in memory. */
function flush() {
  if (process.platform !== "win32") execFileSync("sync");
}

function makeCopy(home, round) {
  const edited = sources.slice(round * 5, round * 5 + 5).map(([file]) => file);
  project.write(Object.fromEntries(edited.map((file) => [file, `export const n = -${round};\n`])));
  const env = { ...process.env, TASKSTATE_HOME: home };
  flush();
  const made = JSON.parse(execFileSync(process.execPath, [maker, project.dir, ...edited.slice(2)], { env }));
  pauses.push(made.longestPause);
  return made;
}

// Nothing is removed until the end, since a file system is slow to make files just after it has removed many.
let home;
let copy;
const first = (round) => {
  home = scratchFolder();
  copy = makeCopy(home, round * 2);
  return copy.time;
};
const later = (round) => {
  const spoilt = [sources.at(-1)[0], "node_modules/d0/lib0/file-0.js", "packages/left.js"];
  for (const file of spoilt) fs.writeFileSync(path.join(copy.root, file), "spoilt");
  const { root, time } = makeCopy(home, round * 2 + 1);
  const isSpoilt = (file) => fs.existsSync(file) && fs.readFileSync(file, "utf8") === "spoilt";
  if (spoilt.some((file) => isSpoilt(path.join(root, file)))) throw new Error("What a run left was not noticed.");
  return time;
};
const worktree = () => {
  flush();
  const start = performance.now();
  project.git("worktree", "add", "--quiet", "--detach", scratchFolder());
  return performance.now() - start;
};

const [firstTime, reference, laterTime] = await race(3, first, worktree, later);
const size = "50,000 files and 300 MB of dependencies";
reportRatio(`The first scratch copy, ${size}`, [firstTime, reference], "`git worktree add`", 1.5);
reportRatio(`A later scratch copy, ${size}`, [laterTime, reference], "`git worktree add`", 0.3);
report(
  "The event loop's longest pause in a scratch copy",
  ms(median(pauses)),
  "",
  "under 250 ms",
  median(pauses) < 250,
);
