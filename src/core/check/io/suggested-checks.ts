import fs from "node:fs";
import path from "node:path";
import { namesIn, textOf } from "../../common/io/paths";
import { onPath } from "../../prompt/io/cli-command";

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
  const byLockFile = (tools: [RegExp, string][]): string | undefined =>
    tools.find(([lock, command]) => has(lock) && onPath(command.replace(/ .*/, "")))?.[1];
  const isWindows = process.platform === "win32";
  const runner = byLockFile(SCRIPT_RUNNERS) ?? "npm";
  const testScript = /"test":\s*"(?!echo)/.test(textOf(path.join(folder, "package.json")) ?? "");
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
    [/^test:/m.test(textOf(path.join(folder, "Makefile")) ?? ""), "make test"],
  ];
  return candidates.flatMap(([applies, command]) => (applies ? command : []));
}
