// Runs in Windows Node. Wine sets the user's variables by itself and cannot use our pipes, so this starts each program.
const { spawnSync } = require("node:child_process");
const fs = require("node:fs");

const file = process.argv[2];
const { program, args, env, ...options } = JSON.parse(fs.readFileSync(file, "utf8"));
// Windows calls it `Path`, as `env` does.
delete process.env.PATH;
const { status, stdout, stderr } = spawnSync(program, args, {
  ...options,
  env: { ...process.env, ...env },
  encoding: "utf8",
});
fs.writeFileSync(file, JSON.stringify({ code: status, out: stdout, err: stderr }));
