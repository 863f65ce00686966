// What a check uses from outside the project, and that could lead back to it.
import fs from "node:fs";
import path from "node:path";
import { isInside, namesIn, realPath, upward } from "../../files/paths";
import { listIfPossible, remove, statOf, textOrEmpty, type Pacer } from "./disk";
import { isVirtualEnvironment } from "./kinds";
import { Plan } from "./plan";
import type { Relocation } from "./relocation";

const foldersOnPath = (env: NodeJS.ProcessEnv): string[] =>
  (env.PATH ?? env.Path ?? "").split(path.delimiter).filter((folder) => path.isAbsolute(folder));

function hasProjectInstalled(venv: string, relocation: Relocation): boolean {
  const versions = namesIn(path.join(venv, "lib")).map((name) => `lib/${name}`);
  const sites = ["Lib", ...versions].map((folder) => path.join(venv, folder, "site-packages"));
  return sites.some((site) =>
    namesIn(site)
      .filter((name) => /\.(?:pth|egg-link)$|editable.*\.py$|\.dist-info$/.test(name))
      .map((name) => textOrEmpty(path.join(site, name, name.endsWith(".dist-info") ? "direct_url.json" : "")))
      .some((text) => text && relocation.rewrite(text) !== text),
  );
}

/** The active venv if the project is installed in it, and a `node_modules` above the project, each with its copy. */
export function outsideDependencies(
  root: string,
  slot: string,
  relocation: Relocation,
  env: NodeJS.ProcessEnv,
): Plan[] {
  const plans: Plan[] = [];
  const named = [env.VIRTUAL_ENV, env.UV_PROJECT_ENVIRONMENT].flatMap((folder) => folder || []);
  const venv = [...named, ...foldersOnPath(env).map((folder) => path.dirname(folder))]
    .map((folder) => realPath(path.resolve(root, folder)))
    .filter((folder) => !isInside(root, folder) && !isInside(folder, root) && isVirtualEnvironment(folder))
    .find((folder) => hasProjectInstalled(folder, relocation));
  if (venv) plans.push(new Plan(venv, path.join(slot, "venv")));

  // A worktree inside the main checkout often has no packages of its own.
  const above = upward(root)
    .map((folder) => path.join(folder, "node_modules"))
    .find((folder) => statOf(folder));
  if (above && !isInside(root, above) && !isInside(above, root) && statOf(path.join(root, "package.json")))
    plans.push(new Plan(realPath(above), path.join(slot, "node_modules")));
  return plans;
}

/** Puts first on the PATH the copy's version of each command that links to the project, as after `npm link`. */
export async function redirectLinkedCommands(
  root: string,
  folder: string,
  relocation: Relocation,
  env: NodeJS.ProcessEnv,
  pacer: Pacer,
): Promise<boolean> {
  await remove(folder, pacer);
  const seen = new Set<string>();
  for (const onPath of new Set(foldersOnPath(env).map(realPath))) {
    for (const entry of listIfPossible(onPath)) {
      if (pacer.isDue()) await pacer.pause();
      const isFirst = !seen.has(entry.name);
      seen.add(entry.name);
      if (!isFirst || !entry.isSymbolicLink() || isInside(root, onPath)) continue;
      const program = path.join(onPath, entry.name);
      const target = fs.existsSync(program) ? realPath(program) : program;
      const inCopy = isInside(root, target) && relocation.counterpart(target);
      if (!inCopy) continue;
      fs.mkdirSync(folder, { recursive: true });
      fs.symlinkSync(inCopy, path.join(folder, entry.name));
    }
  }
  return fs.existsSync(folder);
}
