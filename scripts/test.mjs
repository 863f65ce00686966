// Lint, types, unit and CLI tests, the extension-host suite, and browser tests of the installed VSIX.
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

ensureDependencies();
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
const vitest = (project) => node(["node_modules/vitest/vitest.mjs", "run", "--project", project]);
vitest("core");
node(["test/host/launch.mjs"]);
if (hasCodeServer) vitest("editor");
