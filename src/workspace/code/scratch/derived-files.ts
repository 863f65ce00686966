// Files that git leaves out may have been made from today's code.
import fs from "node:fs";
import { nameOf, onDisk, parentOf, textOrEmpty } from "./disk";
import type { Plan } from "./plan";
import type { Changes } from "./replacements";

const COMPILED = /\.(?:[cm]?js|so|pyd|dll|dylib|node|wasm|class|c|cpp)$/;

function packageName(manifest: string): string | undefined {
  try {
    const { name } = JSON.parse(textOrEmpty(manifest)) as { name?: unknown };
    return typeof name === "string" ? name : undefined;
  } catch {
    return undefined;
  }
}

function haveSameContent(one: string, other: string): boolean {
  try {
    return fs.readFileSync(onDisk(one)).equals(fs.readFileSync(onDisk(other)));
  } catch {
    return false;
  }
}

/** The folder of the package that a file belongs to, with a closing slash unless it is the root. */
function packageOf(plan: Plan, file: string): string | undefined {
  for (let folder = parentOf(file); ; folder = parentOf(folder)) {
    const prefix = folder && `${folder}/`;
    if (plan.entries.get(`${prefix}package.json`)?.kind === "source") return prefix;
    if (!folder) return undefined;
  }
}

/** Yarn and pnpm install a `file:` dependency as a copy. One that has today's code gets the same changes. */
export function changesToInstalledCopies(plan: Plan, changes: Changes): Changes {
  const byPackage = new Map<string, string[]>();
  for (const file of changes.keys()) {
    const prefix = packageOf(plan, file);
    if (prefix === undefined) continue;
    if (!byPackage.has(prefix)) byPackage.set(prefix, []);
    byPackage.get(prefix)?.push(file.slice(prefix.length));
  }
  const more: Changes = new Map();
  if (byPackage.size === 0) return more;
  const installed = [...plan.entries.keys()].filter((file) => file.endsWith("/package.json")).map(parentOf);
  for (const [prefix, files] of byPackage) {
    const name = packageName(`${plan.real}/${prefix}package.json`);
    for (const folder of installed.filter((other) => name && `/${other}`.endsWith(`/node_modules/${name}`))) {
      const isAsToday = (file: string): boolean =>
        haveSameContent(`${plan.real}/${prefix}${file}`, `${plan.real}/${folder}/${file}`);
      // A release of the package, which some dependency uses, differs in its manifest or its code.
      if (!isAsToday("package.json") || !files.some(isAsToday)) continue;
      for (const file of files) more.set(`${folder}/${file}`, changes.get(prefix + file) ?? null);
    }
  }
  return more;
}

const stemOf = (file: string): string => `${parentOf(file)}/${nameOf(file).split(".")[0] ?? ""}`;

/** Names each ignored file that looks compiled from a replaced one beside it, as `sum.js` from `sum.ts`. */
export function compiledBeside(plan: Plan, changes: Changes): string[] {
  const sources = new Map([...changes.keys()].map((file) => [stemOf(file), file]));
  const suspicions: string[] = [];
  for (const [file, entry] of plan.entries) {
    const source = entry.kind === "extra" && entry.role === "other" && COMPILED.test(file) && sources.get(stemOf(file));
    if (source) suspicions.push(`${file} may be built from today's ${source}`);
  }
  return suspicions;
}
