import fs from "node:fs";
import path from "node:path";
import type { Project } from "../../check/results/test-result";
import { groupBy } from "../../common/collections";
import { namesIn, projectRoot, realPath, textOf } from "../../common/io/paths";

const textIn = (folder: string, name: string): string => textOf(path.join(folder, name)) ?? "";

const MANIFEST = /^(?:package\.json|pyproject\.toml|setup\.(?:py|cfg)|Pipfile|Gemfile|.*requirements.*\.txt)$/;

const escaped = (module: string): string => module.replace(/[^\w-]/g, "\\$&");

/** Whether a manifest in the folder names the module, as in `"yaml": "2"` or `yaml>=2`, but not in `name = "yaml"`. */
function isDependencyIn(folder: string, module: string): boolean {
  const before = `(?<!name *= *["'])(?<=^|["'])`;
  const after = `(?=["'\\s<>=~!;[]|$)`;
  const declared = new RegExp(before + escaped(module).replaceAll("_", "[_-]") + after, "im");
  return namesIn(folder).some((file) => MANIFEST.test(file) && declared.test(textIn(folder, file)));
}

/** A test named after a module shows that the module is the project's, even before it is written. */
function ownFilePattern(module: string): RegExp {
  const name = escaped(module);
  const folderOrSource = `${name}(?:/|${module.includes(".") ? "$|" : ""}\\.(?:pyi?|rb|[cm]?[jt]sx?)$)`;
  const test = `test_${name}\\.py$|${name}_(?:test|spec)\\.(?:py|rb)$`;
  return new RegExp(`(?:^|/)(?:${folderOrSource}|${test})`);
}

/** `files` are the project's paths, those that the task deleted included. */
export function projectAt(folder: string, files: string[]): Project {
  const prefixes = [...new Set([realPath(folder), folder])].map((home) => path.join(home, path.sep));
  let byName: Map<string, string[]> | undefined;
  const homes = [...new Set([folder, projectRoot(folder)])];
  const declares = (module: string): boolean => homes.some((home) => isDependencyIn(home, module));
  return {
    isFile(file) {
      if (fs.existsSync(path.resolve(folder, file))) return true;
      // `npm test -w pkg` names a file from that package's folder.
      const ending = `/${file.replaceAll("\\", "/")}`;
      byName ??= groupBy(files, (known) => path.posix.basename(known));
      return byName.get(path.posix.basename(ending))?.some((known) => `/${known}`.endsWith(ending)) ?? false;
    },
    withoutFolder: (text) =>
      prefixes.reduce((result, prefix) => result.replaceAll(`file://${prefix}`, "").replaceAll(prefix, ""), text),
    declares,
    owns(module) {
      const ownNames = homes.flatMap((home) => [
        /^module (\S+)/m.exec(textIn(home, "go.mod"))?.[1],
        /"name":\s*"(.+?)"/.exec(textIn(home, "package.json"))?.[1],
      ]);
      if (ownNames.some((name) => name && `${module}/`.startsWith(`${name}/`))) return true;
      if (declares(module)) return false;
      const own = ownFilePattern(module);
      return files.some((file) => own.test(file));
    },
  };
}
