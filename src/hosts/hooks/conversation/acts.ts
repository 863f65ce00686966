// A conversation's tool calls, a line each. With the times at which files changed, they tell whose change each one is.
import path from "node:path";
import { projectRoot, realPath } from "../../../core";
import { nameFor } from "../marks";
import type { ToolCall } from "../payload";
import type { Conversation } from "./conversation";

export interface Act {
  at: number;
  /** A `command` may write any file. An `end` is that of the call with the same id. */
  kind: "look" | "edit" | "command" | "background" | "end" | "stop";
  id?: string;
  /** Digests, since a command may hold a secret: of an edit's paths, or of the file names in a command. */
  names?: string[];
}

export const ACTS = "acts";
const MOST_NAMES = 40;

const READING_COMMANDS = [
  "ls|dir|cat|head|tail|wc|pwd|cd|echo|grep|rg|which|stat|du|diff|jq|sleep",
  "Get-\\w+|Select-\\w+|Test-Path|Set-Location",
  "git (?:status|log|diff|show|blame|grep|ls-files|rev-parse)",
  "(?:npm|pnpm|yarn|pip3?) (?:ls|list|view|info|show|why|outdated)",
  "\\S+ --version",
];
const ONLY_LOOKS = new RegExp(`^\\s*(?:$|(?:${READING_COMMANDS.join("|")})(?:\\s|$))`, "i");

/** Runs before every tool call, where loading the shell parser would cost too much. In doubt it is false. */
function onlyLooks(script: string): boolean {
  const plain = script.replace(/2>&1|2>\s*\/dev\/null/g, "");
  return !/[>`]|\$\(/.test(plain) && plain.split(/[;&|\n]/).every((part) => ONLY_LOOKS.test(part));
}

export const pathDigest = (file: string): string => nameFor(realPath(file).toLowerCase());

/** A command's paths may start from any folder, so it names a file by its last part, within the checkout `root`. */
export const nameDigest = (root: string, file: string): string =>
  nameFor(`${root}/${path.basename(file)}`.toLowerCase());

function fileNamesIn(script: string): string[] {
  const words = script.slice(0, 4000).split(/[^\w.-]+/);
  return [...new Set(words.filter((word) => word.includes(".") && word.length < 80))].slice(0, MOST_NAMES);
}

export function actOf({ kind, files, script, inBackground, id }: ToolCall, cwd: string): Omit<Act, "at"> {
  if (kind === "read" || (kind === "shell" && onlyLooks(script))) return { kind: "look" };
  if (kind === "edit") return { kind, id: nameFor(id), names: files.map(pathDigest) };
  const root = projectRoot(cwd);
  const names = fileNamesIn(script).map((name) => nameDigest(root, name));
  return { kind: inBackground ? "background" : "command", id: nameFor(id), names };
}

export function record({ marks }: Conversation, act: Omit<Act, "at">): void {
  marks.addLine(ACTS, JSON.stringify({ at: Date.now(), ...act }));
}

export function actsOf({ marks }: Conversation): Act[] {
  return (marks.get(ACTS) ?? "").split("\n").flatMap((line) => {
    try {
      return JSON.parse(line) as Act;
    } catch {
      // The empty last line, or one that a killed hook left half written.
      return [];
    }
  });
}

export const mayWrite = ({ kind }: Act): boolean => kind === "edit" || kind === "command" || kind === "background";
