// Opens an editor with the extension, on a scratch git copy of examples/. --prepare only makes that copy, for F5.
import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { startCodeServer, writeSettings } from "./lib/code-server.mjs";
import { downloadDesktop, hasDisplay } from "./lib/desktop.mjs";
import { copyExample } from "./lib/example.mjs";
import { ensureDependencies, node, onPath, root } from "./lib/setup.mjs";
import { buildVsix } from "./lib/vsix.mjs";

ensureDependencies();

if (process.argv.includes("--prepare")) {
  node(["scripts/build.mjs", "--debug"]);
  const example = path.join(root, ".scratch", "example");
  if (!fs.existsSync(example)) copyExample(example);
  process.exit(0);
}

const vsix = buildVsix();
const scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "task-state-")));
const folder = copyExample(path.join(scratch, "customer-export"));
const env = { TASKSTATE_HOME: path.join(scratch, "state") };
console.log(`The example is in ${folder}`);

const desktop = (hasDisplay() && (await onPath("code", "code-insiders", "codium"))) || (await downloadDesktop());
if (desktop) {
  writeSettings(path.join(scratch, "user"));
  const args = [
    "--user-data-dir",
    path.join(scratch, "user"),
    "--extensions-dir",
    path.join(scratch, "extensions"),
    "--disable-workspace-trust",
    `--extensionDevelopmentPath=${root}`,
    folder,
  ];
  // Windows starts `code.cmd` only through a shell.
  const shell = /\.cmd$/i.test(desktop);
  const quote = (text) => (shell ? `"${text}"` : text);
  console.log(`Opening ${desktop}. Click the Task State icon in the activity bar.`);
  spawn(quote(desktop), args.map(quote), {
    shell,
    stdio: "inherit",
    env: { ...process.env, ELECTRON_RUN_AS_NODE: undefined, ...env },
  });
} else {
  const password = randomBytes(12).toString("hex");
  const { url } = await startCodeServer({ scratch, vsix: [vsix], password, env });
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => process.exit(0));
  console.log(
    `\nOpen ${url}/?folder=${encodeURIComponent(folder)}\nPassword: ${password}\n\nClick the Task State icon in the activity bar. Ctrl+C stops the editor.`,
  );
}
