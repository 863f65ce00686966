// Does what a page of the manual tells its reader to do, and compares the output with what the page shows.
import { spawnSync } from "node:child_process";
import { expect } from "vitest";
import { CLI } from "./project.mjs";

const GAP = "...";
const FENCE = /^```(console|diff)\n([^]*?)^```/gm;
/** A prompt, and a command that goes on while its lines end in a backslash. */
const COMMAND = /^\$ ((?:.*\\\n)*.*)\n/m;

const escape = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

/** The output has to be exactly the lines shown, except that a gap stands for any lines. */
function patternOf(shown) {
  const lines = shown.split("\n").slice(0, -1);
  const parts = lines.map((line) => (line === GAP ? "(?:[^\\n]*\\n)*?" : `${escape(line)}\\n`));
  return new RegExp(`^${parts.join("")}$`);
}

function outputOf(project, command) {
  const script = `exec 2>&1\ntaskstate() { "${process.execPath}" "${CLI}" "$@"; }\n${command}`;
  const env = { ...process.env, ...project.env, npm_config_update_notifier: "false" };
  return spawnSync("sh", ["-c", script], { cwd: project.dir, encoding: "utf8", env }).stdout;
}

/** Runs the commands of a `console` fence. Returns the project in the folder where they end. */
function runCommands(start, fence) {
  let project = start;
  const [, ...parts] = fence.split(COMMAND);
  for (let index = 0; index < parts.length; index += 2) {
    const command = parts[index];
    const shown = parts[index + 1];
    expect(outputOf(project, command), command).toMatch(patternOf(shown));
    if (command.startsWith("cd ")) project = project.at(command.slice("cd ".length));
  }
  return project;
}

/** Applies a `diff` fence: the file's name, the old lines and the new lines. With no old line, it is a new file. */
function applyEdit(project, fence) {
  const [header, ...lines] = fence.split("\n");
  const side = (sign) => lines.flatMap((line) => (line.startsWith(sign) ? line.slice(1) : [])).join("\n");
  const file = header.slice("+++ ".length);
  if (side("-")) project.replace(file, side("-"), side("+"));
  else project.write({ [file]: `${side("+")}\n` });
}

/** Follows the `console` and `diff` fences of a text in order. Returns the project in the folder where they end. */
export function follow(start, text) {
  let project = start;
  for (const [, language, fence] of text.matchAll(FENCE)) {
    if (language === "diff") applyEdit(project, fence);
    else project = runCommands(project, fence);
  }
  return project;
}
