import { setTimeout as sleep } from "node:timers/promises";
import { Editor } from "../../test/support/editor.mjs";
import { repository, task, worktreeOf } from "../../test/support/project.mjs";
import { median, ms, report, TaskService } from "./measure.mjs";

/** A window on 200 approved tasks, of which 20 are each taken in a worktree. `probeLog` lists our timers and processes. */
export async function benchWorktrees(browser, url, probeLog) {
  const names = Array.from({ length: 200 }, (_, index) => `part-${index}`);
  const fileOf = (name) => `tasks/${name}.task.md`;
  const textOf = (name) =>
    task([["It works", "node -e 0"]])
      .replace("Task: lamp", `Task: ${name}`)
      .replace("Light the lamp", name);
  const main = repository({ "code.txt": "", ...Object.fromEntries(names.map((name) => [fileOf(name), textOf(name)])) });
  for (const name of names) {
    const { approvals } = new TaskService(main.path(fileOf(name)));
    await approvals.approve(await approvals.proposal());
  }
  const worktrees = names.slice(0, 20).map((name) => {
    const worktree = worktreeOf(main, `on-${name}`);
    worktree.ok("take", name, "--as", name);
    worktree.ok("run");
    return worktree;
  });

  const editor = await Editor.open(await browser.newPage(), url, main.dir);
  const row = editor.page.getByRole("treeitem", { name: "on-part-0: part-0" });
  await row.filter({ hasText: "Done" }).waitFor();
  // The watchers' catching up is over by then.
  await sleep(30_000);
  const since = (start) => probeLog.read("log").slice(start).split("\n").filter(Boolean);
  let start = probeLog.read("log").length;
  await sleep(20_000);
  const idle = since(start).length;
  report("Idle for 20 s, with 20 worktrees and 200 tasks", `${idle} timers or processes`, "", "none", idle === 0);

  start = probeLog.read("log").length;
  const times = [];
  for (let round = 0; round < 6; round++) {
    const began = performance.now();
    worktrees[0].write({ "code.txt": round % 2 ? "" : "edited" });
    await row.filter({ hasText: round % 2 ? "Done" : "In progress" }).waitFor();
    times.push(performance.now() - began);
    await sleep(2000);
  }
  const asked = new Set(since(start).flatMap((line) => /^spawn (\S+)/.exec(line)?.[1] ?? []));
  const isOnlyThat = asked.size === 1 && asked.has(worktrees[0].dir);
  report(
    "An edit in one of those worktrees",
    `git is asked in ${asked.size}; shown after ${ms(median(times))}`,
    "",
    "only that one",
    isOnlyThat,
  );
  await editor.close();
}
