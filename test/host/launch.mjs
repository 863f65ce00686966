// Runs suite.cjs inside a real extension host: desktop VS Code where it can be had, code-server otherwise.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { startCodeServer } from "../../scripts/lib/code-server.mjs";
import { downloadDesktop } from "../../scripts/lib/desktop.mjs";
import { copyExample } from "../../scripts/lib/example.mjs";
import { root } from "../../scripts/lib/setup.mjs";
import { loadWindow, TEST_SETTINGS } from "../support/editor.mjs";
import { launchBrowser } from "../support/panel.mjs";

const scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "ts-host-")));
const folder = copyExample(path.join(scratch, "project"));
const report = path.join(scratch, "report", "results.json");
const env = { TASKSTATE_HOME: path.join(scratch, "home"), HOST_REPORT: report };
const paths = { extensionDevelopmentPath: root, extensionTestsPath: path.join(import.meta.dirname, "suite.cjs") };
fs.mkdirSync(path.dirname(report));

async function onDesktop(vscodeExecutablePath) {
  const { runTests } = await import("@vscode/test-electron");
  const launchArgs = [folder, "--disable-extensions", "--user-data-dir", path.join(scratch, "user")];
  await runTests({ ...paths, vscodeExecutablePath, launchArgs, extensionTestsEnv: env });
}

/** The web workbench runs a suite named in its address, and has no way to say how that went but the report. */
async function inCodeServer() {
  const server = await startCodeServer({ scratch, settings: TEST_SETTINGS, env });
  const browser = await launchBrowser();
  const payload = Object.entries(paths).map(([key, file]) => [
    key,
    `vscode-remote://${new URL(server.url).host}${file}`,
  ]);
  const reported = fs.promises.watch(path.dirname(report), { signal: AbortSignal.timeout(600_000) });
  try {
    const query = new URLSearchParams({ folder, payload: JSON.stringify(payload) });
    void loadWindow(await browser.newPage(), `${server.url}/?${query}`);
    for await (const { filename } of reported) if (filename === path.basename(report)) break;
  } finally {
    await browser.close();
    await server.stop();
  }
}

const desktop = await downloadDesktop();
await (desktop ? onDesktop(desktop) : inCodeServer());
const results = JSON.parse(fs.readFileSync(report, "utf8"));
for (const { name, error } of results) console.log(error ? `✗ ${name}\n${error}` : `✓ ${name}`);
const failed = results.filter(({ error }) => error).length;
console.log(`host: ${results.length - failed} passed, ${failed} failed`);
fs.rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
process.exit(failed > 0 || results.length === 0 ? 1 : 0);
