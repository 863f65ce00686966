// What differs between systems. Nothing else asks Node which one it is on, so every answer can be tested on any of them.
import os from "node:os";
import path from "node:path";
import { singleQuoted } from "../text";

export interface System {
  /** As the editor's settings call it. */
  name: "linux" | "osx" | "windows";
  isWindows: boolean;
  /** `/proc` shows each process's variables and open files. Elsewhere a program has to be asked, which is slow. */
  hasProc: boolean;
  /** A file can be marked as executable. */
  hasModes: boolean;
  /** What a program's file adds to its name. */
  programEndings: string[];
  python: string;
  /** The folder of a virtualenv that holds its programs. */
  virtualenvPrograms: string;
  /** Where programs keep a user's settings. */
  settingsFolder(env: NodeJS.ProcessEnv): string;
  homeFolder(env: NodeJS.ProcessEnv): string | undefined;
  /** The variables, with the search path as `PATH`. */
  usualNames(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv;
  /** A path as the system's own terminal would spell it. */
  usualSpelling(file: string): string;
  /** A word of a command line. */
  shellWord(word: string): string;
  /** Whether `shellWord` gets this text to a program as it is. */
  canQuote(text: string): boolean;
}

const PLAIN_WORD = /^[\w./:+-]+$/;

const LINUX: System = {
  name: "linux",
  isWindows: false,
  hasProc: true,
  hasModes: true,
  programEndings: [""],
  python: "python3",
  virtualenvPrograms: "bin",
  settingsFolder: (env) => env.XDG_CONFIG_HOME || path.join(os.homedir(), ".config"),
  homeFolder: (env) => env.HOME,
  usualNames: (env) => env,
  usualSpelling: (file) => file,
  shellWord: (word) => (PLAIN_WORD.test(word) ? word : singleQuoted(word)),
  canQuote: () => true,
};

const MACOS: System = {
  ...LINUX,
  name: "osx",
  hasProc: false,
  settingsFolder: () => path.join(os.homedir(), "Library", "Application Support"),
};

const WINDOWS: System = {
  name: "windows",
  isWindows: true,
  hasProc: false,
  hasModes: false,
  programEndings: [".exe", ".cmd"],
  python: "python",
  virtualenvPrograms: "Scripts",
  settingsFolder: (env) => env.APPDATA ?? "",
  // `HOME` is Git's, and may be a network drive.
  homeFolder: (env) => env.USERPROFILE,
  // Only `process.env` itself ignores case, and a copy of it has `Path`.
  usualNames: (env) => (env.PATH === undefined && env.Path !== undefined ? { ...env, PATH: env.Path } : env),
  // The editor gives `c:\`. Node keeps that in the names of modules, so a runner such as Vitest loads itself twice.
  usualSpelling: (file) => file.replace(/^[a-z]:/, (drive) => drive.toUpperCase()),
  // The shell may be cmd, PowerShell or Git's bash, which all take `/` and double quotes.
  shellWord(word) {
    const text = word.replaceAll("\\", "/");
    return PLAIN_WORD.test(text) ? text : `"${text}"`;
  },
  canQuote: (text) => !/["%$`\\]/.test(text),
};

export function systemOf(platform: NodeJS.Platform): System {
  if (platform === "win32") return WINDOWS;
  if (platform === "darwin") return MACOS;
  return { ...LINUX, hasProc: platform === "linux" };
}

export const system = systemOf(process.platform);
