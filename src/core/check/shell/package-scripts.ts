// How npm, pnpm, yarn and bun are told to run a script of a package.json.
import { parse } from "jsonc-parser";
import { withinBudget } from "../../findings/budget";

export interface ScriptCall {
  manager: string;
  /** It may as well be a subcommand, such as `install`, or a program. Only the package's scripts tell. */
  name: string;
  passed: string[];
  /** Where the package is, if an option says so. */
  folder?: string;
  /** The script is looked for in other packages. */
  inWorkspaces: boolean;
}

const MANAGER = /^(?:npm|pnpm|yarn|bun)$/;
const FOLDER_OPTION = /^(?:--prefix|--cwd|--dir|-C)(?:=|$)/;
const WORKSPACE_OPTION = /^(?:-w|-ws|-r|-F|--workspaces?|--recursive|--filter)(?:=|$)/;

export const isPackageManager = (program: string): boolean => MANAGER.test(program);

export function scriptCallIn([manager = "", ...words]: string[]): ScriptCall | undefined {
  if (!isPackageManager(manager)) return undefined;
  const end = words.includes("--") ? words.indexOf("--") : words.length;
  const own = words.slice(0, end).flatMap((word) => (FOLDER_OPTION.test(word) ? word.split(/=(.*)/s, 2) : word));
  const option = own.findIndex((word) => FOLDER_OPTION.test(word));
  const folder = option < 0 ? undefined : own.splice(option, 2)[1];
  if (manager === "bun" && own[0] === "test") return undefined;
  const index = own.findIndex((word) => !/^(?:-|run$|run-script$)/.test(word));
  return {
    manager,
    name: own[index] === "t" ? "test" : (own[index] ?? ""),
    passed: [...own.slice(index + 1), ...words.slice(end + 1)],
    folder,
    inWorkspaces: own.some((word) => WORKSPACE_OPTION.test(word)),
  };
}

export function scriptsIn(packageJsonText: string): Map<string, string> {
  const scripts = withinBudget(() => parse(packageJsonText) as { scripts?: unknown } | null | undefined)?.scripts ?? {};
  return new Map(Object.entries(scripts).filter((entry): entry is [string, string] => typeof entry[1] === "string"));
}
