// A task runner's cache knows only the inputs that it was told of, so it may replay a pass after the code has broken.
import fs from "node:fs";
import path from "node:path";
import { textOf } from "../../common/io/paths";
import { system } from "../../common/io/system";
import { soleCommandOf } from "../shell/command-line";

/** The variable hides what `go env -w` has saved, so that is carried over. */
function goFlags(env: NodeJS.ProcessEnv): string {
  const saved = textOf(env.GOENV || path.join(system.settingsFolder(env), "go", "env")) ?? "";
  return env.GOFLAGS || (/^GOFLAGS=(.*)/m.exec(saved)?.[1] ?? "");
}

/** The variables under which Turborepo, Nx and `go test` really run. A check's own text can set them back. */
export const withoutCachedResults = (env: NodeJS.ProcessEnv): NodeJS.ProcessEnv => ({
  TURBO_FORCE: "true",
  NX_SKIP_NX_CACHE: "true",
  // Of two counts, the later one holds.
  GOFLAGS: `-count=1 ${goFlags(env)}`.trim(),
});

// node:test names every test by itself, except with its dot reporter, where a skipped test looks like a pass.

/** The variables that add a JUnit reporter to a check which is one `node --test --test-reporter=dot`. */
export function nodeDotsEnvironment(command: string, scratch: string, env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const own = env.NODE_OPTIONS ?? "";
  // Reporters and destinations pair up in order, so the command's own have to be known exactly.
  const reporters = `${command} ${own}`.match(/--test-reporter\S*(?: dot\b)?/g)?.join() ?? "";
  const words = soleCommandOf(command);
  // A variable that the check sets in front of it could replace ours.
  const isDirect = command.startsWith("node ") && words?.includes("--test");
  if (!isDirect || !/^--test-reporter[= ]dot$/.test(reporters) || own.includes("--test-reporter")) return {};
  // Each test file takes the options out again, so that what it starts does not inherit them.
  const restore = path.join(scratch, "restore.cjs");
  fs.writeFileSync(
    restore,
    own ? `process.env.NODE_OPTIONS = ${JSON.stringify(own)};` : "delete process.env.NODE_OPTIONS;",
  );
  const added = [
    `--require=${JSON.stringify(restore)}`,
    "--test-reporter=junit",
    `--test-reporter-destination=${JSON.stringify(path.join(scratch, "node.xml"))}`,
    "--test-reporter-destination=stdout",
  ];
  return { NODE_OPTIONS: [own, ...added].join(" ").trim() };
}
