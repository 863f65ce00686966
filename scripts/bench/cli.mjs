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
    "at least 1.3× as fast",
    reference / time >= 1.3,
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
