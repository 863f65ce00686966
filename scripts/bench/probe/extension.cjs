const childProcess = require("node:child_process");
const fs = require("node:fs");
const vscode = require("vscode");

function logCalls(owner, name) {
  const real = owner[name];
  const logged = (...args) => {
    const caller = new Error().stack.split("\n")[2];
    if (caller.includes("task-state.task-state"))
      fs.appendFileSync(process.env.PROBE_LOG, `${name} ${Array.isArray(args[1]) ? args[1].join(" ") : ""}\n`);
    return real(...args);
  };
  owner[name] = Object.assign(logged, real);
}

/** The editor's own marks around loading our code and calling `activate`, which leave out other extensions' work. */
function logActivation() {
  const marks = globalThis.MonacoPerformanceMarks.getMarks();
  const at = (name) => marks.find((mark) => mark.name === `code/extHost/${name}/task-state.task-state`).startTime;
  const span = (name) => at(`did${name}`) - at(`will${name}`);
  fs.appendFileSync(process.env.PROBE_LOG, `activation ${span("LoadExtensionCode") + span("ActivateExtension")}\n`);
}

exports.activate = () => {
  vscode.commands.registerCommand("probe.logActivation", logActivation);
  logCalls(globalThis, "setTimeout");
  logCalls(globalThis, "setInterval");
  logCalls(childProcess, "spawn");
};
