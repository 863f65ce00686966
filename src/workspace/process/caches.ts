// A task runner's cache knows only the inputs that it was told of, so it may replay a pass after the code has broken.
import os from "node:os";
import path from "node:path";
import { textOf } from "../files/paths";

function userSettingsFolder(env: NodeJS.ProcessEnv): string {
  if (process.platform === "win32") return env.APPDATA ?? "";
  if (process.platform === "darwin") return path.join(os.homedir(), "Library", "Application Support");
  return env.XDG_CONFIG_HOME || path.join(os.homedir(), ".config");
}

/** The variable hides what `go env -w` has saved, so that is carried over. */
function goFlags(env: NodeJS.ProcessEnv): string {
  const saved = textOf(env.GOENV || path.join(userSettingsFolder(env), "go", "env")) ?? "";
  return env.GOFLAGS || (/^GOFLAGS=(.*)/m.exec(saved)?.[1] ?? "");
}

/** The variables under which Turborepo, Nx and `go test` really run. A check's own text can set them back. */
export const withoutCachedResults = (env: NodeJS.ProcessEnv): NodeJS.ProcessEnv => ({
  TURBO_FORCE: "true",
  NX_SKIP_NX_CACHE: "true",
  // Of two counts, the later one holds.
  GOFLAGS: `-count=1 ${goFlags(env)}`.trim(),
});
