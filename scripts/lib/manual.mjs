import fs from "node:fs";
import path from "node:path";
import { root } from "./setup.mjs";

const LINKED = ["README.md", "docs", "media/screenshot.png", "examples/TASK_STATE.md"];

const POINTER = "For the pictures and the whole manual, run **Task State: Open Manual** from the command palette.";

/**
 * Copies the manual into the package, where the editor's Markdown preview shows it. The extension's details page loads
 * pictures and links only from the web, so without a repository it gets `details.md`, which has none.
 */
export function writeManual(dist) {
  for (const file of LINKED) fs.cpSync(path.join(root, file), path.join(dist, "manual", file), { recursive: true });
  // The source is not packaged, so a link to it becomes text.
  for (const name of fs.readdirSync(path.join(root, "docs"))) {
    const page = path.join(dist, "manual", "docs", name);
    fs.writeFileSync(
      page,
      fs.readFileSync(page, "utf8").replace(/\[([^\]]*)\]\(\.\.\/(?:src|test|scripts)\/[^)]*\)/g, "$1"),
    );
  }
  const details = fs
    .readFileSync(path.join(root, "README.md"), "utf8")
    // Whoever reads this page has the extension already.
    .replace(/## Install, run and test\n[^]*?\n```\n/, "## Start\n")
    .replace(/\n`npm run package` [^]*?\n(?=\n)/, "")
    .replace(/!\[[^\]]*\]\((?!https:)[^)]*\)/g, POINTER)
    .replace(/\[([^\]]*)\]\((?!https:)[^)]*\)/g, "$1");
  fs.writeFileSync(path.join(dist, "details.md"), details);
}
