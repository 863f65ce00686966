import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { root } from "./setup.mjs";

/** Copies examples/ into a git repository of its own. */
export function copyExample(folder) {
  fs.cpSync(path.join(root, "examples"), folder, { recursive: true });
  const git = (...args) =>
    execFileSync(
      "git",
      ["-c", "user.name=Task State", "-c", "user.email=example@localhost", "-c", "commit.gpgsign=false", ...args],
      { cwd: folder },
    );
  git("init", "--quiet", "--initial-branch=main");
  git("add", ".");
  git("commit", "--quiet", "--no-verify", "--message", "Export customers as CSV");
  return folder;
}
