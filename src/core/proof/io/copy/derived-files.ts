// Files that git leaves out may have been made from today's code.
import fs from "node:fs";
import path, { posix } from "node:path";
import type { FileIds } from "../../../code/tree";
import { relativePath, storedJson, textOf, upward } from "../../../common/io/paths";
import type { CopyEntry } from "./contents";
import { onDisk } from "./disk";
import type { ReplacedFile } from "./replacements";

const COMPILED = /\.(?:[cm]?js|so|pyd|dll|dylib|node|wasm|class|c|cpp)$/;

function haveSameContent(one: string, other: string): boolean {
  try {
    return fs.readFileSync(onDisk(one)).equals(fs.readFileSync(onDisk(other)));
  } catch {
    return false;
  }
}

/** Yarn and pnpm install a `file:` dependency as a copy. One that has today's code gets the same changes, by real path. */
export function changesToInstalledCopies(
  project: string,
  sources: FileIds,
  entries: CopyEntry[],
  changes: Map<string, ReplacedFile>,
): [string, ReplacedFile][] {
  const packageOf = (file: string): string | undefined =>
    upward(posix.dirname(file)).find((folder) => sources.has(posix.join(folder, "package.json")));
  const manifests = entries.filter(({ role, real }) => role === "dependency" && real.endsWith("package.json"));
  const packages = new Map([...changes.keys()].map((file) => [file, packageOf(file)]));
  return [...new Set(packages.values())].flatMap((home) => {
    if (home === undefined) return [];
    const files = [...packages].flatMap(([file, own]) => (own === home ? posix.relative(home, file) : []));
    const { name } = (storedJson(path.join(project, home, "package.json")) ?? {}) as { name?: unknown };
    const ending = path.join("node_modules", String(name), "package.json");
    return manifests.flatMap(({ real }): [string, ReplacedFile][] => {
      const installed = (file: string): string => path.join(real, "..", file);
      const isAsToday = (file: string): boolean => haveSameContent(path.join(project, home, file), installed(file));
      // A release of the package, which some dependency uses, differs in its manifest or its code.
      if (!real.endsWith(ending) || !isAsToday("package.json") || !files.some(isAsToday)) return [];
      return files.map((file) => [installed(file), changes.get(posix.join(home, file)) ?? null]);
    });
  });
}

const stemOf = (file: string): string => file.replace(/(?<=[^/])\.[^/]*$/, "");

/** Names each ignored file that looks compiled from a changed one beside it, as `sum.js` from `sum.ts`. */
export function compiledBeside(project: string, entries: CopyEntry[], changed: string[]): string[] {
  const sources = new Map(changed.map((file) => [stemOf(file), file]));
  return entries.flatMap(({ role, real }) => {
    const file = role === "other" && COMPILED.test(real) ? relativePath(project, real) : "";
    const source = sources.get(stemOf(file));
    return source ? `${file} may be built from today's ${source}` : [];
  });
}

/** Names each Python package that was installed from the project as a copy. `rewritten` are the files that name it. */
export function installedCopies(rewritten: CopyEntry[]): string[] {
  return rewritten.flatMap(({ real }) => {
    const name = /([^\\/]+)\.dist-info[\\/]direct_url\.json$/.exec(real)?.[1];
    return name && !/"editable":\s*true/.test(textOf(real) ?? "")
      ? `${name} is installed as a copy of the project's code`
      : [];
  });
}
