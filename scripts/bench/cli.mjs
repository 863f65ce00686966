import { execFileSync } from "node:child_process";
import path from "node:path";
import { CLI, repository, TASK, task } from "../../test/support/project.mjs";
import { ensureBacklog } from "../lib/setup.mjs";
import { criteria, ms, race, report, reportRatio } from "./measure.mjs";

const start = (project, args, input) =>
  void execFileSync(process.execPath, args, { cwd: project.dir, input, stdio: "pipe" });

const ours = repository({ [TASK]: task(criteria(5)), "a.js": "1;\n" });
ours.approve().ok("run");
ours.write({ "a.js": "2;\n" });

const theirs = repository({});
const launcher = path.join(ensureBacklog(), "backlog.md/cli.js");
const backlog = (...args) => start(theirs, [launcher, ...args]);
backlog("init", "bench", "--defaults", "--integration-mode", "none");
backlog("task", "create", "Light the lamp", ...criteria(5).flatMap(([text]) => ["--ac", text]));

function reportSpeedUp(work, [time, reference], name) {
  report(
    work,
    `${ms(time)} (${(reference / time).toFixed(1)}× as fast)`,
    `${ms(reference)}, \`backlog ${name}\``,
    "at least 2.5× as fast",
    reference / time >= 2.5,
  );
}

const checklist = repository({ [TASK]: task(criteria(5).map(([text]) => text)) });
const view = () => backlog("task", "view", "1", "--plain");
for (const [what, project] of Object.entries({ checklist, "approved task with a changed file": ours }))
  reportSpeedUp(`\`status\`, ${what}`, await race(15, () => start(project, [CLI, "status"]), view), "task view");
reportSpeedUp(
  "`tick`",
  await race(
    15,
    (round) => start(ours, [CLI, round % 2 ? "tick" : "untick", "1"]),
    (round) => backlog("task", "edit", "1", round % 2 ? "--uncheck-ac" : "--check-ac", "1"),
  ),
  "task edit --check-ac",
);

const run = (project) => void project.cli("run");
const withProofLine = (line, code) => {
  const text = task([["It works", "node a.js"]]).replace("- Status", `${line}- Status`);
  const project = repository({ [TASK]: text, "a.js": "process.exit(1);\n", "test/a.js": "" }).approve();
  run(project.write({ "a.js": `process.exit(${code});\n` }));
  return project;
};
for (const [work, code, job] of [
  ["`status` on a proven task", 0, (project) => start(project, [CLI, "status"])],
  ["`run` of a failing check, with proof required", 2, run],
]) {
  const jobs = ["- Proof: required\n", ""]
    .map((line) => withProofLine(line, code))
    .map((project) => () => job(project));
  reportRatio(work, await race(21, ...jobs), "the same without the line", 1.1);
}

const sentence = (words) => "The part has to work as it should, whatever it is given. ".repeat(words / 12);
const planned = (id, more) => ({
  id,
  title: `Part ${id} works`,
  description: sentence(24),
  details: sentence(240),
  testStrategy: sentence(36),
  status: id % 3 ? "done" : "pending",
  dependencies: id > 1 ? [id - 1] : [],
  ...more,
});
const numbers = (length) => Array.from({ length }, (_, index) => index + 1);
const tasks = numbers(150).map((id) => planned(id, { subtasks: numbers(5).map((own) => planned(own)) }));
const [LIST, listText] = [".taskmaster/tasks/tasks.json", JSON.stringify({ master: { tasks } }, null, 2)];
const listed = repository({ [LIST]: listText, [TASK]: "" });
reportRatio(
  `\`status\`, a Task Master file of ${(listText.length / 1e6).toFixed(1)} MB with 900 items`,
  await race(15, ...[LIST, TASK].map((file) => () => start(listed, [CLI, "status", "--file", file]))),
  "an empty task",
  4,
);

const edit = JSON.stringify({
  hook_event_name: "PreToolUse",
  session_id: "a",
  cwd: ours.dir,
  tool_name: "Edit",
  tool_input: { file_path: ours.path("a.js"), old_string: "2", new_string: "3" },
});
reportRatio(
  "The hook before an ordinary edit",
  await race(
    41,
    () => start(ours, [CLI, "hook", "claude"], edit),
    () => start(ours, ["-e", "0"], edit),
  ),
  "`node -e 0`",
  1.5,
);
