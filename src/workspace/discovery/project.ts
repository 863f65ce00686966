import fs from "node:fs";
import path from "node:path";
import type { Project } from "../../judge/results/outcome";
import { namesIn, projectRoot } from "../files/paths";

function textIn(folder: string, name: string): string {
  try {
    return fs.readFileSync(path.join(folder, name), "utf8");
  } catch {
    return "";
  }
}

const MANIFEST = /^(?:package\.json|pyproject\.toml|setup\.(?:py|cfg)|Pipfile|Gemfile|.*requirements.*\.txt)$/;

/** `files` are the project's paths, those that the task deleted included. */
export function projectAt(folder: string, files: string[]): Project {
  return {
    isFile: (file) => fs.existsSync(path.resolve(folder, file)),
    owns(module) {
      const homes = [...new Set([folder, projectRoot(folder)])];
      const ownNames = homes.flatMap((home) => [
        /^module (\S+)/m.exec(textIn(home, "go.mod"))?.[1],
        /"name":\s*"(.+?)"/.exec(textIn(home, "package.json"))?.[1],
      ]);
      if (ownNames.some((name) => name && `${module}/`.startsWith(`${name}/`))) return true;
      const name = module.replace(/[^\w-]/g, "\\$&");
      const declared = new RegExp(
        `(?<!name *= *["'])(?<=^|["'])${name.replaceAll("_", "[_-]")}(?=["'\\s<>=~!;[]|$)`,
        "im",
      );
      if (homes.some((home) => namesIn(home).some((file) => MANIFEST.test(file) && declared.test(textIn(home, file)))))
        return false;
      // A test named after a module shows that the module is the project's, even before it is written.
      const own = new RegExp(
        `(?:^|/)(?:${name}(?:/|\\.(?:pyi?|rb|[cm]?[jt]sx?)$)|test_${name}\\.py$|${name}_(?:test|spec)\\.(?:py|rb)$)`,
      );
      return files.some((file) => own.test(file));
    },
  };
}

/** The commands that would test the project in a folder, the likeliest first. */
export function testCommandsIn(folder: string): string[] {
  const names = namesIn(folder);
  const has = (pattern: RegExp): boolean => names.some((name) => pattern.test(name));
  const runner = has(/^pnpm-lock\.yaml$/)
    ? "pnpm"
    : has(/^yarn\.lock$/)
      ? "yarn"
      : has(/^bun\.lockb?$/)
        ? "bun run"
        : "npm";
  const testScript = /"test":\s*"(?!echo)/.test(textIn(folder, "package.json"));
  const testFiles = [...names, ...namesIn(path.join(folder, "test")), ...namesIn(path.join(folder, "tests"))];
  const isPython =
    has(/^(?:pytest\.ini|conftest\.py)$/) || testFiles.some((name) => /^test_.*\.py$|_test\.py$/.test(name));
  const python = has(/^uv\.lock$/)
    ? "uv run python"
    : has(/^poetry\.lock$/)
      ? "poetry run python"
      : process.platform === "win32"
        ? "python"
        : "python3";
  const wrapper = (name: string, tool: string): string =>
    has(new RegExp(`^${name}$`)) ? (process.platform === "win32" ? name : `./${name}`) : tool;
  const candidates: [boolean, string][] = [
    [testScript, `${runner} test`],
    [!testScript && testFiles.some((name) => /\.test\.[cm]?js$/.test(name)), "node --test"],
    [isPython, `${python} -m pytest`],
    [isPython, `${python} -m unittest`],
    [has(/^go\.mod$/), "go test ./..."],
    [has(/^Cargo\.toml$/), "cargo test"],
    [has(/^pom\.xml$/), `${wrapper("mvnw", "mvn")} test`],
    [has(/^build\.gradle(?:\.kts)?$/), `${wrapper("gradlew", "gradle")} test`],
    [has(/\.(?:sln|csproj|fsproj)$/), "dotnet test"],
    [has(/^Gemfile$/), has(/^spec$/) ? "bundle exec rspec" : "bundle exec rake test"],
    [/^test:/m.test(textIn(folder, "Makefile")), "make test"],
  ];
  return candidates.flatMap(([applies, command]) => (applies ? command : []));
}
