import fs from "node:fs";
import path from "node:path";
import { environment } from "../../common/io/caller";
import { namesIn, textOf } from "../../common/io/paths";
import { system, type System } from "../../common/io/system";
import { onPath } from "../../prompt/io/cli-command";
import { shellFor } from "./shells";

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
function ownPython(folder: string, { virtualenvPrograms }: System): string | undefined {
  const name = [".venv", "venv"].find((name) => fs.existsSync(path.join(folder, name, "pyvenv.cfg")));
  return name && `${name}/${virtualenvPrograms}/python`;
}

/** The commands that would test the project in a folder, the likeliest first. */
export function testCommandsIn(folder: string, on = system): string[] {
  const names = namesIn(folder);
  const has = (pattern: RegExp): boolean => names.some((name) => pattern.test(name));
  const byLockFile = (tools: [RegExp, string][]): string | undefined =>
    tools.find(([lock, command]) => has(lock) && onPath(command.replace(/ .*/, "")))?.[1];
  // Git's bash finds a program of the project only after `./`, as on a teammate's system. cmd takes no such path.
  const ownProgram = (file: string): string =>
    shellFor("", environment().PATH ?? "", on).kind === "cmd" ? file.replaceAll("/", "\\") : file;
  const runner = byLockFile(SCRIPT_RUNNERS) ?? "npm";
  const testScript = /"test":\s*"(?!echo)/.test(textOf(path.join(folder, "package.json")) ?? "");
  const testFiles = [...names, ...namesIn(path.join(folder, "test")), ...namesIn(path.join(folder, "tests"))];
  const isPython =
    has(/^(?:pytest\.ini|conftest\.py)$/) || testFiles.some((name) => /^test_.*\.py$|_test\.py$/.test(name));
  const python = byLockFile(PYTHONS) ?? ownProgram(ownPython(folder, on) ?? on.python);
  const wrapper = (name: string, tool: string): string => (names.includes(name) ? ownProgram(`./${name}`) : tool);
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
