// Each command that `connect` writes, started as its agent starts it. PowerShell 7 stands in for Windows.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { ensureShells } from "../../scripts/lib/setup.mjs";
import { AGENTS, PROTOCOLS } from "../../src/hosts/hooks/protocols";
import { SHAPES } from "../support/agents.mjs";
import { CLI, folder, LAMP, repository, TASK } from "../support/project.mjs";
import { onPosix } from "../support/systems.mjs";

const { pwsh, zsh } = onPosix ? await ensureShells() : {};

const posix = (shell) => (command, input) => ({ program: shell, args: ["-c", command], input });
const powershell = (command, input) => ({
  program: pwsh,
  args: ["-NoProfile", "-NonInteractive", "-Command", command],
  input,
});
const hereDocument = (shell) => (command, payload) =>
  posix(shell)(`${command} <<'CURSOR_HOOK_EOF'\n${payload}\nCURSOR_HOOK_EOF`);

function fromFile(command, payload) {
  const file = folder({ "payload.json": payload }).path("payload.json");
  return powershell(
    `$OutputEncoding = [System.Text.Encoding]::UTF8; Get-Content -LiteralPath '${file}' -Raw | & { $input | ${command} }`,
  );
}

const CURSOR_WAYS = {
  "sh with a here-document": hereDocument("sh"),
  "bash with a here-document": hereDocument("bash"),
  "zsh with a here-document": hereDocument(zsh),
  "PowerShell, piped into `&`": (command, payload) => powershell(`@'\n${payload}\n'@ | & ${command}`),
  "PowerShell, piped from a file": fromFile,
  "PowerShell on standard input": powershell,
};

/** Gemini fills the variables of its own environment into its settings, and passes on an exit code in PowerShell. */
const asGemini = (start) => (command, payload, env) =>
  start(
    command.replace(
      /\$(\w+)|\$\{([^}]+?)(?::-([^}]*))?\}/g,
      (whole, bare, name, usual) => env[bare ?? name] ?? usual ?? whole,
    ),
    payload,
  );

/** Who starts the hook, from whose settings, from which key, and how. */
const STARTS = [
  ["claude", "claude", "command", "sh", posix("sh")],
  ["claude", "claude", "command", "bash", posix("bash")],
  ["claude", "claude", "command", "PowerShell", powershell],
  ["codex", "codex", "command", "bash", posix("bash")],
  ["codex", "codex", "command", "zsh", posix(zsh)],
  ["codex", "codex", "commandWindows", "PowerShell", powershell],
  ["codex", "codex", "commandWindows", "bash", posix("bash")],
  ["gemini", "gemini", "command", "bash", asGemini(posix("bash"))],
  [
    "gemini",
    "gemini",
    "command",
    "PowerShell",
    asGemini((command, payload) => powershell(`${command}; if ($LASTEXITCODE -ne 0) { exit $LASTEXITCODE }`, payload)),
  ],
  ["copilot", "copilot", "bash", "bash", posix("bash")],
  ["copilot", "copilot", "powershell", "PowerShell", powershell],
  ["copilot", "claude", "command", "bash", posix("bash")],
  ["copilot", "claude", "command", "PowerShell", powershell],
  ...Object.entries(CURSOR_WAYS).map((way) => ["cursor", "cursor", "command", ...way]),
  // Claude's command is Cursor's with another name in it, so one way for each of its halves will do.
  ["cursor", "claude", "command", "sh with a here-document", hereDocument("sh")],
  ["cursor", "claude", "command", "PowerShell, piped from a file", fromFile],
];

const CRITERION = "Ann's café is lit 灯";
const STATE = ".local/state/taskstate";

describe.runIf(onPosix)("the command before a tool", () => {
  const home = path.join(folder({}).dir, "Ann O'Lee");
  const programs = folder({});
  const projects = {};

  beforeAll(() => {
    fs.writeFileSync(programs.path("powershell"), `#!/bin/sh\nexec '${pwsh}' "$@"\n`, { mode: 0o755 });
    for (const agent of AGENTS) {
      const files = { ...LAMP, [TASK]: LAMP[TASK].replace("It is on", CRITERION) };
      projects[agent] = repository(files, { TASKSTATE_HOME: path.join(home, STATE) }).approve();
      projects[agent].ok("connect", agent, "--yes");
    }
    // Only cmd can run the batch file, so the script for sh takes its place.
    fs.copyFileSync(path.join(home, STATE, "bin/taskstate"), path.join(home, STATE, "bin/taskstate.cmd"));
  });

  describe.each(STARTS)("%s, from the settings of %s, starts `%s` in %s", (agent, owner, key, _, start) => {
    function run(userHome, more) {
      const project = projects[owner];
      const [entry] = JSON.parse(project.read(PROTOCOLS[owner].hooksFile)).hooks[SHAPES[owner].events.tool];
      const shape = SHAPES[agent];
      const [tool_name, tool_input] = shape.edit(
        project.path(TASK),
        `- [ ] ${CRITERION}`,
        "- [ ] $(exit 1) `any` lamp",
      );
      const payload = { hook_event_name: shape.events.tool, ...shape.common("a", project.dir), tool_name, tool_input };
      const env = {
        PATH: `${programs.dir}:/usr/bin:/bin`,
        HOME: userHome,
        USERPROFILE: userHome,
        POWERSHELL_TELEMETRY_OPTOUT: "1",
        POWERSHELL_UPDATECHECK: "Off",
        // PowerShell starts faster with these.
        DOTNET_SYSTEM_GLOBALIZATION_INVARIANT: "1",
        DOTNET_EnableDiagnostics: "0",
        DOTNET_TieredPGO: "0",
        ...more,
      };
      const { program, args, input } = start((entry.hooks?.[0] ?? entry)[key], JSON.stringify(payload), env);
      return spawnSync(program, args, { cwd: project.dir, env, input, encoding: "utf8" });
    }

    function expectDenial({ status, stdout, stderr }) {
      expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
      expect(stdout).toMatch(/^[ -~]+\n$/);
      expect(SHAPES[agent].denied(JSON.parse(stdout))).toContain(CRITERION);
    }

    test("it answers", () => expectDenial(run(home)));

    // Where the state folder is looked for depends on the command, and not on how Cursor or a guest feeds it.
    if (agent === owner && agent !== "cursor")
      test("it finds a state folder in another place", () => {
        const moved = folder({}).path("my state");
        fs.symlinkSync(path.join(home, STATE), moved);
        expectDenial(run(folder({}).dir, { TASKSTATE_HOME: moved }));
      });

    test("it does nothing for a teammate without Task State", () => {
      expect(run(folder({}).dir)).toMatchObject({ status: 0, stdout: "", stderr: "" });
    });
  });
});

test("a payload is read from a non-blocking pipe", async () => {
  // Opening the stream is what makes the pipe non-blocking.
  const project = repository({ ...LAMP, "open.cjs": "process.stdin;" }).approve();
  const hook = spawn(process.execPath, ["--require", "./open.cjs", CLI, "hook", "claude"], { cwd: project.dir });
  const output = hook.stdout.toArray();
  const payload = JSON.stringify({
    padding: "é".repeat(2_000_000),
    hook_event_name: "PreToolUse",
    tool_name: "Bash",
    tool_input: { command: "taskstate approve" },
  });
  // Each piece waits for the one before, so the hook finds the pipe empty before the end.
  for (let at = 0; at < payload.length; at += 1000)
    await new Promise((resolve) => hook.stdin.write(payload.slice(at, at + 1000), () => setImmediate(resolve)));
  hook.stdin.end();
  await once(hook, "exit");
  expect(Buffer.concat(await output).toString()).toContain("user's decision");
});

test.each(["\uFEFF\uFEFF", "ï»¿"])("a payload after the marks %j is read", (marks) => {
  const input = marks + JSON.stringify({ hook_event_name: "SessionStart" });
  expect(repository(LAMP).cliWith({ input }, "hook", "claude").out).toContain("The lamp is on.");
});
