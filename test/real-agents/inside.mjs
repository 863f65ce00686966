// Runs inside the namespace: starts the scripted model and one client, and reports what the model was sent.
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { CLIENTS } from "./clients.mjs";
import { scriptedModel } from "./model.mjs";

const { agent, modules, turns, report, loop, isPlanning } = JSON.parse(process.argv[2]);
const { command, env, home, inLoop, planning } = CLIENTS[agent];
const { url, requests } = await scriptedModel(turns);
for (const [file, text] of Object.entries({
  ...home?.(url, process.cwd()),
  ...(loop ? inLoop?.home(process.cwd()) : {}),
  ...(isPlanning ? planning.home : {}),
})) {
  fs.mkdirSync(path.dirname(path.join(process.env.HOME, file)), { recursive: true });
  fs.writeFileSync(path.join(process.env.HOME, file), text);
}
const program = path.join(modules, command[0]);
// A loop finds the client on the PATH, and starts it with our own arguments.
const bin = path.join(process.env.HOME, "bin");
fs.rmSync(bin, { recursive: true, force: true });
fs.mkdirSync(bin);
fs.symlinkSync(program, path.join(bin, agent));
const [file, ...args] = loop
  ? [process.execPath, ...loop]
  : [program, ...(isPlanning ? planning.args : command.slice(1))];
const client = spawn(file, args, {
  env: { ...process.env, ...env(url), ...(loop ? inLoop?.env : {}), PATH: `${bin}:${process.env.PATH}` },
  stdio: ["ignore", "inherit", "inherit"],
  timeout: 240_000,
});
const [code] = await once(client, "exit");
fs.writeFileSync(report, JSON.stringify({ code, requests }));
process.exit(0);
