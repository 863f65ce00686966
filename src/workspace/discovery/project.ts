import fs from "node:fs";
import path from "node:path";
import type { Project } from "../../judge/results/outcome";
import { namesIn, projectRoot, realPath, textOf } from "../files/paths";

const textIn = (folder: string, name: string): string => textOf(path.join(folder, name)) ?? "";

const MANIFEST = /^(?:package\.json|pyproject\.toml|setup\.(?:py|cfg)|Pipfile|Gemfile|.*requirements.*\.txt)$/;

function groupedByName(files: string[]): Map<string, string[]> {
  const groups = new Map<string, string[]>();
  for (const file of files) {
    const name = path.posix.basename(file);
    const group = groups.get(name);
    if (group) group.push(file);
    else groups.set(name, [file]);
  }
  return groups;
}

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
  const folderOrSource = `${name}(?:/|\\.(?:pyi?|rb|[cm]?[jt]sx?)$)`;
  const test = `test_${name}\\.py$|${name}_(?:test|spec)\\.(?:py|rb)$`;
  return new RegExp(`(?:^|/)(?:${folderOrSource}|${test})`);
}

/** `files` are the project's paths, those that the task deleted included. */
export function projectAt(folder: string, files: string[]): Project {
  const prefixes = [...new Set([realPath(folder), folder])].map((home) => path.join(home, path.sep));
  let byName: Map<string, string[]> | undefined;
  return {
    isFile(file) {
      if (fs.existsSync(path.resolve(folder, file))) return true;
      // `npm test -w pkg` names a file from that package's folder.
      const ending = `/${file.replaceAll("\\", "/")}`;
      byName ??= groupedByName(files);
      return byName.get(path.posix.basename(ending))?.some((known) => `/${known}`.endsWith(ending)) ?? false;
    },
    withoutFolder: (text) =>
      prefixes.reduce((result, prefix) => result.replaceAll(`file://${prefix}`, "").replaceAll(prefix, ""), text),
    owns(module) {
      const homes = [...new Set([folder, projectRoot(folder)])];
      const ownNames = homes.flatMap((home) => [
        /^module (\S+)/m.exec(textIn(home, "go.mod"))?.[1],
        /"name":\s*"(.+?)"/.exec(textIn(home, "package.json"))?.[1],
      ]);
      if (ownNames.some((name) => name && `${module}/`.startsWith(`${name}/`))) return true;
      if (homes.some((home) => isDependencyIn(home, module))) return false;
      const own = ownFilePattern(module);
      return files.some((file) => own.test(file));
    },
  };
}

const SCRIPT_RUNNERS: [RegExp, string][] = [
  [/^pnpm-lock\.yaml$/, "pnpm"],
  [/^yarn\.lock$/, "yarn"],
  [/^bun\.lockb?$/, "bun run"],
];

const PYTHONS: [RegExp, string][] = [
  [/^uv\.lock$/, "uv run python"],
  [/^poetry\.lock$/, "poetry run python"],
];

/** A check starts in a shell where no virtual environment is active, so the system's Python would lack the packages. */
function ownPython(folder: string, isWindows: boolean): string | undefined {
  const name = [".venv", "venv"].find((name) => fs.existsSync(path.join(folder, name, "pyvenv.cfg")));
  return name && (isWindows ? `${name}\\Scripts\\python` : `${name}/bin/python`);
}

/** The commands that would test the project in a folder, the likeliest first. */
export function testCommandsIn(folder: string): string[] {
  const names = namesIn(folder);
  const has = (pattern: RegExp): boolean => names.some((name) => pattern.test(name));
  const byLockFile = (tools: [RegExp, string][]): string | undefined => tools.find(([lock]) => has(lock))?.[1];
  const isWindows = process.platform === "win32";
  const runner = byLockFile(SCRIPT_RUNNERS) ?? "npm";
  const testScript = /"test":\s*"(?!echo)/.test(textIn(folder, "package.json"));
  const testFiles = [...names, ...namesIn(path.join(folder, "test")), ...namesIn(path.join(folder, "tests"))];
  const isPython =
    has(/^(?:pytest\.ini|conftest\.py)$/) || testFiles.some((name) => /^test_.*\.py$|_test\.py$/.test(name));
  const python = byLockFile(PYTHONS) ?? ownPython(folder, isWindows) ?? (isWindows ? "python" : "python3");
  const wrapper = (name: string, tool: string): string => {
    if (!names.includes(name)) return tool;
    return isWindows ? name : `./${name}`;
  };
  const candidates: [boolean, string][] = [
    [testScript, `${runner} test`],
    [!testScript && testFiles.some((name) => /\.test\.[cm]?js$/.test(name)), "node --test"],
    [isPython, `${python} -m pytest`],
    [isPython, `${python} -m unittest`],
    [has(/^go\.mod$/), "go test ./..."],
    [has(/^Cargo\.toml$/), "cargo test"],
    [has(/^pom\.xml$/), `${wrapper("mvnw", "mvn")} test`],
    // Without cleanTest, Gradle may call the tests up to date, and then names none.
    [has(/^build\.gradle(?:\.kts)?$/), `${wrapper("gradlew", "gradle")} cleanTest test`],
    [has(/\.(?:slnx?|csproj|fsproj)$/), "dotnet test"],
    [has(/^Gemfile$/), has(/^spec$/) ? "bundle exec rspec" : "bundle exec rake test"],
    [/^test:/m.test(textIn(folder, "Makefile")), "make test"],
  ];
  return candidates.flatMap(([applies, command]) => (applies ? command : []));
}
