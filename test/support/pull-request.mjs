import { Project } from "./project.mjs";

/** Commits what `work` does on a new branch. */
export function onBranch(project, work, name = "work") {
  project.git("switch", "--create", name);
  work(project);
  return project.commit(`Work on ${name}`);
}

/** Makes the merge commit that GitHub offers for a branch, and fetches it into a fresh clone as its checkout does. */
export function checkOutMerge(origin, { branch = "work", depth } = {}) {
  origin.git("switch", "--detach", "main");
  origin.git("merge", "--no-ff", "--message", "Merge", branch);
  origin.git("update-ref", "refs/pull/1/merge", "HEAD");
  origin.git("switch", branch);
  const clone = new Project(undefined, { CI: "true" });
  clone.git("init");
  clone.git("remote", "add", "origin", `file://${origin.dir}`);
  const history = depth ? [`--depth=${depth}`] : ["+refs/heads/*:refs/remotes/origin/*"];
  clone.git("fetch", "origin", ...history, "+refs/pull/1/merge:refs/remotes/pull/1/merge");
  clone.git("checkout", "--detach", "pull/1/merge");
  return clone;
}

/** Judges the branch that is checked out, as a build machine would. */
export const gate = (project, ...args) => project.cliWith({ env: { CI: "true" } }, "ci", "--base", "main", ...args);

/** What finishing writes, written by hand. */
export function forgeRecord(project, file = "TASK_STATE.md") {
  const ticked = project.read(file).replaceAll("- [ ]", "- [x]");
  return project.write({ [file]: `${ticked}\n## Completion record\n- Finished at 2026-01-02T03:04:05Z\n` });
}
