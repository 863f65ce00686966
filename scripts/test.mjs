// Lint, types, unit and CLI tests, the extension-host suite, and browser tests of the installed VSIX.
// With --quick, only the unit tests, without the slow properties of edits.
import {
  ensureChromium,
  ensureCodeServer,
  ensureDependencies,
  ensurePytest,
  ensureShells,
  fail,
  node,
  npm,
} from "./lib/setup.mjs";
import { buildVsix } from "./lib/vsix.mjs";

const vitest = (project, ...only) => node(["node_modules/vitest/vitest.mjs", "run", "--project", project, ...only]);

ensureDependencies();
if (process.argv.includes("--quick")) {
  vitest("core", "test/unit/", "--exclude", "test/unit/edit*.test.mjs");
  process.exit(0);
}
const hasCodeServer = process.platform !== "win32";
if (hasCodeServer) {
  await ensureCodeServer();
  await ensurePytest();
  await ensureShells();
  process.env.CHROMIUM = await ensureChromium();
} else if (process.env.CI) fail("conda-forge has no code-server for Windows, and CI skips nothing.");
else console.log("conda-forge has no code-server for Windows, so the browser tests are left out.");

npm(["run", "--silent", "lint"]);
buildVsix();
vitest("core");
node(["test/host/launch.mjs"]);
if (hasCodeServer) vitest("editor");
