// Connecting an agent, or answering its question about a permission, edits files of the project and none of its code.
import fs from "node:fs";
import { realPath, relativePath, textOf } from "../../common/io/paths";
import { plainText } from "../../findings/change";
import { diskPath } from "./file-names";
import type { FileIds } from "./working-tree";

const SETTINGS = [
  "\\.(?:claude|gemini)/settings(?:\\.local)?\\.json",
  "\\.codex/(?:config\\.toml|hooks\\.json)",
  "\\.cursor/(?:cli|hooks|mcp)\\.json",
  "\\.github/hooks/taskstate\\.json",
  "\\.(?:vscode/)?mcp\\.json",
];

const SETTINGS_FILE = new RegExp(`(?:^|/)(${SETTINGS.join("|")})$`);
const INSTRUCTIONS_FILE = /(?:^|\/)(?:AGENTS(?:\.override)?|CLAUDE|GEMINI)\.md$/;
const OUR_INSTRUCTIONS = /\n?<!-- taskstate:begin -->[^]*?<!-- taskstate:end -->\n?/;

export const isAgentSettings = (file: string): boolean => SETTINGS_FILE.test(file);

/** Instruction files are often links to one another, or to a page of the docs. */
function fileBehind(root: string, file: string): string {
  const place = diskPath(root, file);
  return typeof place === "string" && fs.existsSync(place) ? relativePath(realPath(root), realPath(place)) : file;
}

/**
 * The ids that differ once agents' settings and our own instructions are taken out. Null takes the whole file out. Settings
 * stay where one of the `mentions` names them, since the task is then about them.
 */
export function withoutAgentSetup(
  root: string,
  files: FileIds,
  mentions: string[],
  idOf: (text: string) => string,
): Map<string, string | null> {
  const ids = new Map<string, string | null>();
  for (const file of files.keys()) {
    const settings = SETTINGS_FILE.exec(file)?.[1];
    if (settings && !mentions.some((text) => text.includes(settings))) ids.set(file, null);
    if (!INSTRUCTIONS_FILE.test(file)) continue;
    const real = fileBehind(root, file);
    const text = files.has(real) ? textOf(diskPath(root, real)) : undefined;
    if (text === undefined) continue;
    if (real !== file) ids.set(file, idOf(real));
    // Connecting ends the last line, if it was open.
    const own = plainText(text).replace(OUR_INSTRUCTIONS, "").trimEnd();
    ids.set(real, own ? idOf(`${own}\n`) : null);
  }
  return ids;
}
