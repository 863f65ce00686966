import fs from "node:fs";
import { repository, TASK, task } from "../../test/support/project.mjs";
import { scriptedAgent } from "../../test/support/scripted-agent.mjs";
import { median, race, report, reportRatio } from "./measure.mjs";

const ROUNDS = 200;

const project = repository({ [TASK]: task([["It works", "test -f never"]]), "a.js": "0;\n" }).approve();
// Each turn makes a new wrong fix, prints 200 kB, and notes the memory of the loop's process.
const agent = scriptedAgent(
  'echo "$turn;" > a.js; yes Thinking | head -c 200000; ps -o rss= -p "$(cat "$HERE/loop")" >> "$HERE/memory"',
);
project.write({ "a.js": "-1;\n" }).cli("run");
const [status] = await race(15, () => void project.ok("status"));

const child = project.start("loop", "--command", agent.command, "--rounds", String(ROUNDS), "--yes", "--json");
agent.home.write({ loop: String(child.pid) });
child.stderr.resume();
const { rounds, startedAt, endedAt } = JSON.parse(Buffer.concat(await child.stdout.toArray()));
if (rounds.length !== ROUNDS) throw new Error(`The loop ran ${rounds.length} rounds.`);

const agentMs = rounds.reduce((sum, { durationMs }) => sum + durationMs, 0);
const overhead = (Date.parse(endedAt) - Date.parse(startedAt) - agentMs) / ROUNDS;
reportRatio(`A round of the loop without its agent, mean of ${ROUNDS}`, [overhead, status], "`status`", 3);

const megabytes = agent.home
  .read("memory")
  .trim()
  .split(/\s+/)
  .map((kilobytes) => kilobytes / 1024);
const early = median(megabytes.slice(25, 75));
const late = median(megabytes.slice(-50));
report(
  `The loop's memory in rounds 151 to ${ROUNDS}`,
  `${Math.round(late)} MB (${(late / early).toFixed(2)}×)`,
  `${Math.round(early)} MB, in rounds 26 to 75`,
  "at most 1.2×",
  late / early <= 1.2,
);

const stored = fs
  .readdirSync(project.path(".taskstate"), { recursive: true })
  .reduce((bytes, name) => bytes + fs.statSync(project.path(`.taskstate/${name}`)).size, 0);
report("`.taskstate` after those rounds", `${(stored / 1e6).toFixed(1)} MB`, "", "under 20 MB", stored < 20e6);
