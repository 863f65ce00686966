const childProcess = require("node:child_process");
const fs = require("node:fs");

function logCalls(owner, name) {
  const real = owner[name];
  const logged = (...args) => {
    const caller = new Error().stack.split("\n")[2];
    const details = Array.isArray(args[1]) ? [args[2]?.cwd, ...args[1]].join(" ") : "";
    if (caller.includes("task-state.task-state")) fs.appendFileSync(process.env.PROBE_LOG, `${name} ${details}\n`);
    return real(...args);
  };
  owner[name] = Object.assign(logged, real);
}

exports.activate = () => {
  logCalls(globalThis, "setTimeout");
  logCalls(globalThis, "setInterval");
  logCalls(childProcess, "spawn");
};
