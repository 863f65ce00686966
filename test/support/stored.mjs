// What the scripts that record a released build and the tests of their recordings share.
import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { folder, TASK } from "./project.mjs";

const COMMITTER = { NAME: "Test", EMAIL: "test@localhost", DATE: "2026-01-01T00:00:00Z" };

/** Stored lines name commits, so these get the same ids on every machine. */
export function fixedRepository() {
  const env = Object.entries(COMMITTER).flatMap(([key, value]) => [
    [`GIT_AUTHOR_${key}`, value],
    [`GIT_COMMITTER_${key}`, value],
  ]);
  const project = folder({ "lamp.txt": "off", "fuse.txt": "old" }, Object.fromEntries(env));
  project.shell("git init -q && git add . && git commit -qm Start");
  project.write({ "fuse.txt": "new" }).shell("git commit -qam Fuse");
  project.env.TASKSTATE_HOME = folder({}).dir;
  return project;
}

/** Journals are named after the task file's path. A recording has "PATH" in that place. */
const pathKeyOf = (project) => createHash("sha256").update(project.path(TASK)).digest("hex").slice(0, 16);

/** Where a file of a recording goes. */
export const placeOf = (project, file) =>
  path.resolve(project.dir, file.replace("PATH", pathKeyOf(project)).replace(/^HOME/, project.env.TASKSTATE_HOME));

/** The files of a project and of its state folder, by their names in a recording. */
export function storedFiles(project) {
  const filesIn = (folder, prefix) =>
    fs
      .readdirSync(folder, { recursive: true })
      .map((name) => name.replaceAll(path.sep, "/"))
      .filter(
        (name) =>
          !/^(?:\.git(?:$|\/)|compiled\/|scratch\/)/.test(name) && fs.statSync(path.join(folder, name)).isFile(),
      )
      .map((name) => [
        prefix + name.replace(pathKeyOf(project), "PATH"),
        fs.readFileSync(path.join(folder, name), "utf8"),
      ]);
  return new Map([...filesIn(project.dir, ""), ...filesIn(project.env.TASKSTATE_HOME, "HOME/")]);
}

/** The part of `status --json` that the history decides. */
export function standing(status) {
  const { contract, verdict, attempts, base, ended, failedAttempts } = status;
  const result = ({ state, changed, lastRun }) => ({ state, changed, lastRun });
  return {
    ...{ contract, verdict, attempts, base, ended, failedAttempts },
    results: [...status.criteria, ...status.verification].map(result),
    findings: status.findings.map(({ id, kind, file, preexisting }) => ({ id, kind, file, preexisting })),
    changes: status.changes.map(({ file, preexisting }) => ({ file, preexisting })),
    unwrittenAttempts: status.unwrittenAttempts.length,
  };
}
