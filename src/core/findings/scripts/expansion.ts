import { posix } from "node:path";
import { scriptCallIn, scriptsIn, type ScriptCall } from "../../check/shell/package-scripts";
import { isShell, withoutWrappers } from "../../check/shell/programs";
import { Budget, withinBudget } from "../budget";
import { plainText } from "../change";
import { isTestPath } from "../source-text";
import { commandsOfScript, PLUMBING } from "./script-commands";

export type ReadText = (file: string) => string | undefined;

/** A script, package script or recipe that a check passes through. */
export interface CalledScript {
  file: string;
  /** Tells it from the others in its file. */
  name?: string;
  /** Its name in a package.json. */
  script?: string;
  caller?: CalledScript;
}

/** A program that a check ends up starting. */
export interface ScriptStep {
  words: string[];
  place?: CalledScript;
}

interface CallSite {
  folder: string;
  place?: CalledScript;
}

const INTERPRETER = /^(?:node|tsx|python[\d.]*|ruby|perl|php|pwsh)$/;
/** Tells a script that checks from the program under test, which a check may start as well. */
const CHECKING = /test|spec|check|verify|lint|smoke|(?:^|\/)(?:scripts|tools|\.?ci)\//i;
const MAX_CHARACTERS = 4_000_000;

function memoizeByText<T>(compute: (key: string) => T): (key: string) => T {
  const known = new Map<string, T>();
  return (key) => {
    if (!known.has(key)) known.set(key, compute(key));
    return known.get(key) as T;
  };
}

/** Follows one command through the scripts and recipes that it runs. */
export class ScriptExpansion {
  readonly steps: ScriptStep[] = [];
  readonly places: CalledScript[] = [];
  /** False if there was too much to follow. */
  readonly isWhole: boolean;
  private readonly budget = new Budget(MAX_CHARACTERS);
  private readonly read: ReadText;
  private readonly packageOf = memoizeByText(scriptsIn);
  private readonly recipesOf = memoizeByText(recipesIn);
  private readonly made = new Set<string>();

  constructor(command: string, folder: string, readText: ReadText) {
    this.read = memoizeByText((file) => {
      const text = /^(?:\.\.|\/)/.test(file) ? undefined : readText(file);
      return text && plainText(text);
    });
    this.isWhole = withinBudget(() => this.shell(command, { folder })) !== undefined;
  }

  private shell(text: string, outer: CallSite, args: string[] = []): true {
    this.budget.spend(text.length + 50);
    const variables = new Map(args.map((value, index) => [String(index + 1), value])).set("@", args.join(" "));
    const expand = (word: string): string =>
      word.replace(/\$\{?(\w+|@)(?::-([^}]{0,200}))?\}?/g, (whole, name: string, fallback?: string) => {
        const value = variables.get(name) ?? fallback ?? whole;
        this.budget.spend(value.length);
        return value;
      });
    let { folder } = outer;
    for (const command of commandsOfScript(text)) {
      const words = command.flatMap((word) =>
        /^\$\{?(?:\w+|@)\}?$/.test(word) ? expand(word).split(" ").filter(Boolean) : expand(word),
      );
      const [first = "", second = ""] = words;
      const [, name, value = ""] = /^(\w+)=([^]*)/.exec(first) ?? [];
      if (name && words.length === 1) variables.set(name, value);
      else if (first === "for") variables.set(second, words.slice(3).join(" "));
      else if (first === "cd" && second.includes("dirname"))
        folder = posix.join(posix.dirname(outer.place?.file ?? ""), second.slice(second.lastIndexOf(")") + 1));
      else if (first === "cd") folder = posix.join(folder, second);
      else this.run(withoutWrappers(words), { ...outer, folder });
    }
    return true;
  }

  private run(words: string[], site: CallSite): void {
    const [program = ""] = words;
    if (PLUMBING.test(program)) return;
    const call = scriptCallIn(words);
    let followed: boolean;
    if (call) followed = this.packageScript(call, site);
    else if (/^(?:g?make|just)$/.test(program)) followed = this.make(words, site);
    else followed = this.scriptFile(words, site);
    if (!followed) this.steps.push({ words, place: site.place });
  }

  /** Gives nothing for a script that calls itself. */
  private enter(site: CallSite, place: CalledScript): CallSite | undefined {
    for (let outer = site.place; outer; outer = outer.caller) {
      this.budget.spend(20);
      if (outer.file === place.file && outer.name === place.name) return undefined;
    }
    this.places.push(Object.assign(place, { caller: site.place }));
    return { ...site, place };
  }

  private scriptFile([program = "", ...args]: string[], site: CallSite): boolean {
    const inShell = isShell(program) || program === "source" || program === ".";
    const isInterpreted = inShell || INTERPRETER.test(program);
    const index = isInterpreted ? args.findIndex((arg) => !arg.startsWith("-") && arg !== "pipefail") : -1;
    const name = args[index] ?? program;
    if (inShell && /^-\w*c$/.test(args[index - 1] ?? "")) return this.shell(name, site);
    // In `$(dirname "$0")/more.sh`, the path starts at the calling script.
    const callerFolder = posix.relative(`/${site.folder}`, `/${posix.dirname(site.place?.file ?? "")}`) || ".";
    const file = posix.join(site.folder, name.replace(/^\$\(dirname [^)]*\)/, callerFolder));
    const text = index >= 0 || name.includes("/") ? this.read(file) : undefined;
    if (text === undefined) return false;
    const isShellScript = inShell || /\.(?:ba)?sh$/.test(file) || /^#!.*\b(?:ba|da|z)?sh\b/.test(text);
    if (!isShellScript && !CHECKING.test(file) && !isTestPath(file)) return false;
    const inner = this.enter(site, { file });
    if (inner && isShellScript) this.shell(text, inner, args.slice(index + 1));
    return isShellScript;
  }

  private packageScript({ name, passed, folder: given = "" }: ScriptCall, site: CallSite): boolean {
    let folder = posix.join(site.folder, given);
    while (posix.dirname(folder) !== folder && !this.read(posix.join(folder, "package.json")))
      folder = posix.dirname(folder);
    const file = posix.join(folder, "package.json");
    const scripts = this.packageOf(this.read(file) ?? "");
    if (!scripts.has(name)) return false;
    for (const script of [`pre${name}`, name, `post${name}`]) {
      const text = scripts.get(script);
      if (text === undefined) continue;
      const inner = this.enter({ ...site, folder }, { file, name: script, script });
      if (inner) this.shell(script === name ? `${text} "$@"` : text, inner, passed);
    }
    return true;
  }

  private make([program, ...args]: string[], site: CallSite): boolean {
    const take = (flag: string): string | undefined =>
      args.includes(flag) ? args.splice(args.indexOf(flag), 2)[1] : undefined;
    const folder = posix.join(site.folder, take("-C") ?? "");
    const usual = program === "just" ? ["justfile", "Justfile", ".justfile"] : ["GNUmakefile", "Makefile", "makefile"];
    const files = [take("-f") ?? usual].flat().map((name) => posix.join(folder, name));
    const file = files.find((each) => this.read(each) !== undefined);
    if (!file) return false;
    const { byName, variables } = this.recipesOf(this.read(file) ?? "");
    const expand = (text: string): string =>
      text.replace(/\$[({](\w+)[)}]|\{\{ *(\w+) *\}\}/g, (_, ofMake?: string, ofJust?: string) => {
        const value = ofMake === "MAKE" ? "make" : (variables.get(ofMake ?? ofJust ?? "") ?? "");
        this.budget.spend(value.length + 1);
        return expand(ofJust ? value.replace(/^["']|["']$/g, "") : value);
      });
    const build = (name: string, outer: CallSite): void => {
      const recipe = byName.get(name);
      if (!recipe || this.made.has(`${file} ${name}`)) return;
      this.made.add(`${file} ${name}`);
      const needs = expand(recipe.needs.join(" ")).split(" ");
      const lines = recipe.lines.map((text) => expand(text).replaceAll("$$", "$"));
      const inner = this.enter(outer, { file, name });
      if (!inner) return;
      for (const need of needs) build(need, inner);
      for (const line of lines[0]?.startsWith("#!") ? [lines.join("\n")] : lines) {
        if (!/^\$\((?:info|warning) /.test(line)) this.shell(line.replace(/^[@+-]+/, ""), inner);
      }
    };
    const goals = args.filter((arg) => !/^-|=|^\d+$/.test(arg));
    const first = [...byName.keys()].find((name) => !name.startsWith(".")) ?? "";
    for (const goal of goals.length > 0 ? goals : [first]) build(goal, { ...site, folder });
    return true;
  }
}

/** The script files, Makefiles and justfiles that the commands run, from the repository's root. */
export function filesRunBy(commands: string[], folder: string, readText: ReadText): string[] {
  const places = commands.flatMap((command) => new ScriptExpansion(command, folder, readText).places);
  return [...new Set(places.filter(({ script }) => script === undefined).map(({ file }) => file))].sort();
}

interface Recipe {
  needs: string[];
  lines: string[];
}

interface Recipes {
  /** In the order of the file, so the first is the default. */
  byName: Map<string, Recipe>;
  variables: Map<string, string>;
}

/** Reads a Makefile or a justfile, whose rules have the same shape. */
function recipesIn(text: string): Recipes {
  const byName = new Map<string, Recipe>();
  const variables = new Map<string, string>();
  let open: Recipe[] = [];
  for (const written of text.split(/(?<!\\)\n/)) {
    const row = written.replaceAll("\\\n", " ");
    const variable = /^(?:export +)?(\w+)[ \t]*([:?+]?)=(.*)/.exec(row);
    const rule = /^@?([^\s:#][^:#]*):+([^#;]*)(?:;(.*))?/.exec(row);
    if (/^[ \t]+\S/.test(row)) for (const recipe of open) recipe.lines.push(row.trim());
    else if (variable) {
      const [, name = "", sign, value = ""] = variable;
      const earlier = sign === "+" ? (variables.get(name) ?? "") : "";
      variables.set(name, `${earlier} ${value.replace(/#.*/, "")}`.trim());
    } else if (rule) {
      const [, names = "", needs = "", inline] = rule;
      open = (names.match(/\S+/g) ?? []).slice(0, 20).map((name) => {
        const recipe = byName.get(name) ?? { needs: [], lines: [] };
        for (const need of needs.match(/[^\s|&]+/g) ?? []) recipe.needs.push(need);
        if (inline) recipe.lines.push(inline.trim());
        byName.set(name, recipe);
        return recipe;
      });
    }
  }
  return { byName, variables };
}
