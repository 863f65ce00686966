import { execFileSync, fork } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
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

const edited = sources.slice(0, 5).map(([file]) => file);
project.write(Object.fromEntries(edited.map((file) => [file, "export const n = -1;\n"])));

// Nothing is removed until the end, since a file system is slow to make files just after it has removed many.
const makers = [];
const copy = async () => {
  flush();
  const child = fork(maker, [project.dir, ...edited]);
  makers.push(child);
  const [{ time, longestPause }] = await once(child, "message");
  pauses.push(longestPause);
  return time;
};
const worktree = () => {
  flush();
  const start = performance.now();
  project.git("worktree", "add", "--quiet", "--detach", scratchFolder());
  return performance.now() - start;
};
const times = await race(3, copy, worktree);

const later = [];
for (const child of makers) {
  child.send("go on");
  later.push((await once(child, "message"))[0]);
}
const medianOf = (key) => median(later.map((each) => each[key]));

reportRatio("A proof's copy, 50,000 files and 300 MB of dependencies", times, "`git worktree add`", 3);
report(
  "Readying that copy for a further run",
  ms(medianOf("again")),
  "",
  "less than making it",
  medianOf("again") < times[0],
);
report("Removing it", ms(medianOf("removal")), "", "less than making it", medianOf("removal") < times[0]);
report("The event loop's longest pause in making it", ms(median(pauses)), "", "under 250 ms", median(pauses) < 250);
