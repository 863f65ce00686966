import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { ensureCodeServer } from "./setup.mjs";

/** Settings that keep an editor's first-run pages out of the way. */
const QUIET = {
  "workbench.startupEditor": "none",
  "workbench.tips.enabled": false,
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.welcomePage.walkthroughs.openOnInstall": false,
  "extensions.autoCheckUpdates": false,
  "extensions.ignoreRecommendations": true,
  "telemetry.telemetryLevel": "off",
};

export function writeSettings(userData, settings) {
  fs.mkdirSync(path.join(userData, "User"), { recursive: true });
  fs.writeFileSync(path.join(userData, "User", "settings.json"), JSON.stringify({ ...QUIET, ...settings }, null, 2));
}

/** Starts code-server on loopback, with all of its state in `scratch`. Only tests go without a password. */
export async function startCodeServer({ scratch, vsix = [], password, askForTrust = false, settings, env }) {
  const bin = await ensureCodeServer();
  const program = path.join(bin, "code-server");
  const config = path.join(scratch, "config.yaml");
  writeSettings(path.join(scratch, "user"), settings);
  fs.writeFileSync(config, password ? `auth: password\npassword: "${password}"\n` : "auth: none\n", { mode: 0o600 });
  const common = [
    "--config",
    config,
    "--user-data-dir",
    path.join(scratch, "user"),
    "--extensions-dir",
    path.join(scratch, "extensions"),
  ];
  // Without this, a code-server started from an editor's terminal hands its work to that editor.
  const environment = {
    ...process.env,
    VSCODE_IPC_HOOK_CLI: undefined,
    EXTENSIONS_GALLERY: "{}",
    PATH: `${bin}${path.delimiter}${process.env.PATH}`,
    ...env,
  };
  for (const file of vsix)
    execFileSync(program, [...common, "--install-extension", file], { env: environment, stdio: "pipe" });

  const flags = [
    "--bind-addr",
    "127.0.0.1:0",
    "--disable-telemetry",
    "--disable-update-check",
    "--ignore-last-opened",
    ...(askForTrust ? [] : ["--disable-workspace-trust"]),
  ];
  const server = spawn(program, [...common, ...flags], {
    env: environment,
    detached: true,
    stdio: ["ignore", "pipe", "pipe"],
  });
  const kill = () => server.exitCode === null && server.signalCode === null && process.kill(-server.pid, "SIGKILL");
  process.once("exit", kill);
  let output = "";
  const url = await new Promise((resolve, reject) => {
    const listen = (chunk) => {
      output = (output + chunk).slice(-4000);
      const address = /listening on (http:\/\/127\.0\.0\.1:\d+)/.exec(output)?.[1];
      if (address) resolve(address);
    };
    server.stdout.on("data", listen);
    server.stderr.on("data", listen);
    server.once("exit", () => reject(new Error(`code-server stopped:\n${output}`)));
  });
  return { url, stop: async () => kill() && (await once(server, "exit")) };
}
