// Runs inside the namespace: starts the scripted model and one client, and reports what the model was sent.
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { CLIENTS } from "./clients.mjs";
import { scriptedModel } from "./model.mjs";

const { agent, modules, turns, report } = JSON.parse(process.argv[2]);
const { command, env, home } = CLIENTS[agent];
const { url, requests } = await scriptedModel(turns);
for (const [file, text] of Object.entries(home?.(url, process.cwd()) ?? {})) {
  fs.mkdirSync(path.dirname(path.join(process.env.HOME, file)), { recursive: true });
  fs.writeFileSync(path.join(process.env.HOME, file), text);
}
const client = spawn(path.join(modules, command[0]), command.slice(1), {
  env: { ...process.env, ...env(url) },
  stdio: ["ignore", "inherit", "inherit"],
  timeout: 120_000,
});
const [code] = await once(client, "exit");
fs.writeFileSync(report, JSON.stringify({ code, requests }));
process.exit(0);
