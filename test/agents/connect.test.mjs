import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { parse } from "jsonc-parser";
import { parse as parseToml } from "smol-toml";
import { expect, test } from "vitest";
import { hookCommands } from "../../src/hosts/hooks/commands";
import { AGENTS, PROTOCOLS } from "../../src/hosts/hooks/protocols";
import { conversation } from "../support/agents.mjs";
import { folder, LAMP, repository } from "../support/project.mjs";
import { onPosix } from "../support/systems.mjs";

const THEIRS = {
  ".claude/settings.json":
    '{\r\n\t// Mine\r\n\t"hooks": {\r\n\t\t"Stop": [{ "hooks": [{ "type": "command", "command": "say done" }] }] // keep\r\n\t},\r\n}',
  ".mcp.json": '\uFEFF{"mcpServers":{"db":{"command":"db"}}}\n',
  ".codex/config.toml": '# Mine\nmodel = "x"\n\n[mcp_servers.db]\ncommand = "db"',
  ".gemini/settings.json": '{\n    "hooks": {},\n    /* Mine */ "theme": "dark"\n}\n',
  ".cursor/hooks.json": '{ "version": 1, "hooks": { "stop": [] } }',
  "AGENTS.md": "# Mine\r\nNo line end",
  "GEMINI.md": "",
};

const contents = (project) =>
  Object.fromEntries(
    fs
      .readdirSync(project.dir, { recursive: true })
      .filter((name) => !/^\.git(?:\/|$)/.test(name))
      .map((name) => [name, fs.statSync(project.path(name)).isFile() ? project.read(name) : null]),
  );

test.each(
  AGENTS.flatMap((agent) => [
    [agent, "an empty project", {}],
    [agent, "someone's own files", THEIRS],
  ]),
)("connecting %s to %s keeps every byte, twice changes nothing, and disconnect undoes it", (agent, _, files) => {
  const project = repository(files);
  const before = contents(project);
  expect(project.cli("connect", agent)).toMatchObject({ code: 3, out: expect.stringContaining(`hook ${agent}`) });
  expect(contents(project)).toEqual(before);
  project.ok("connect", agent, "--yes");
  const connected = contents(project);
  for (const [name, text] of Object.entries(connected).filter(([, text]) => text)) {
    let at = 0;
    expect(
      [...(before[name] ?? "")].every((character) => (at = text.indexOf(character, at) + 1) > 0),
      name,
    ).toBe(true);
    expect(text).not.toContain(process.env.TEST_SCRATCH);
    const errors = [];
    if (name.endsWith(".json"))
      parse(text.replace("\uFEFF", ""), errors, { allowTrailingComma: Boolean(before[name]) });
    if (name.endsWith(".toml")) parseToml(text);
    expect(errors, name).toEqual([]);
  }
  expect(project.ok("connect", agent, "--yes")).toContain("already");
  expect(contents(project)).toEqual(connected);
  expect(JSON.parse(project.ok("doctor", "--json")).agents).toMatchObject([{ agent, problems: [] }]);
  project.ok("disconnect", agent, "--yes");
  expect(contents(project)).toEqual(before);
});

test("disconnecting keeps what was added since, and what another agent shares", () => {
  const project = repository({ "AGENTS.md": "# Mine\n" });
  for (const agent of ["claude", "copilot"]) project.ok("connect", agent, "--yes");
  expect(project.exists("CLAUDE.md")).toBe(false);
  project
    .replace(".claude/settings.json", '"hooks": {', '"model": "x",\n  "hooks": {')
    .write({ "AGENTS.md": `${project.read("AGENTS.md")}Later\n` });
  project.ok("disconnect", "claude", "--yes");
  expect([project.read(".claude/settings.json"), project.exists(".mcp.json")]).toEqual([
    '{\n  "model": "x"\n}\n',
    true,
  ]);
  project.ok("disconnect", "copilot", "--yes");
  expect([project.read("AGENTS.md"), project.exists(".mcp.json")]).toEqual(["# Mine\nLater\n", false]);
});

const EMPTY = {
  ".claude/settings.json": '{\n  "hooks": {\n    "Stop": []\n  }\n}\n',
  ".mcp.json": '{ "mcpServers": {} }',
  ".codex/hooks.json": "{}",
  ".codex/config.toml": "",
  ".gemini/settings.json": '{"hooks":{},"mcpServers":{}}\r\n',
  ".cursor/hooks.json": '{ "version": 1 }\n',
  ".cursor/mcp.json": "\n",
  "AGENTS.md": "\n",
};

test.each([
  ["folders", {}, [".claude", ".codex", ".gemini", ".cursor", ".github/hooks"]],
  ["outer folder", {}, [".github"]],
  ["lists, keys and files", EMPTY, []],
])("someone's own empty %s outlast every agent, whichever leaves first", (_, files, folders) => {
  const project = repository(files);
  for (const name of folders) fs.mkdirSync(project.path(name), { recursive: true });
  const before = contents(project);
  for (const order of [AGENTS, AGENTS.toReversed()]) {
    for (const agent of AGENTS) project.ok("connect", agent, "--yes");
    for (const agent of order) project.ok("disconnect", agent, "--yes");
    expect(contents(project)).toEqual(before);
  }
});

test("someone's own empty lists stay, though the file was edited or connected again since", () => {
  const project = repository(EMPTY);
  project.ok("connect", "claude", "--yes");
  project.replace(".claude/settings.json", '"hooks": {', '"model": "x",\n  "hooks": {');
  project.replace(".claude/settings.json", '"timeout": 20', '"timeout": 5').ok("connect", "claude", "--yes");
  project.write({ ".mcp.json": `${project.read(".mcp.json")}\n` }).ok("disconnect", "claude", "--yes");
  expect(project.read(".claude/settings.json")).toBe('{\n  "model": "x",\n  "hooks": {\n    "Stop": []\n  }\n}\n');
  expect(project.read(".mcp.json")).toBe('{ "mcpServers": {} }\n');
});

test("what was there at an earlier connect, and was deleted since, does not come back", () => {
  const project = repository({ ".claude/settings.json": "{}\n", "CLAUDE.md": "" });
  project.ok("connect", "claude", "--yes");
  for (const name of [".claude", "CLAUDE.md", ".mcp.json"]) project.remove(name);
  for (const command of ["connect", "disconnect"]) project.ok(command, "claude", "--yes");
  expect(contents(project)).toEqual({});
});

test.each([
  ["claude", ".mcp.json", "{ broken"],
  ["claude", ".claude/settings.json", '{ "hooks": [] }'],
  ["codex", ".codex/config.toml", "mcp_servers = {}"],
])("%s with an unusable %s: nothing is written", (agent, file, text) => {
  const project = repository({ [file]: text });
  expect(project.cli("connect", agent, "--yes")).toMatchObject({ code: 2, err: expect.stringContaining(file) });
  expect(project.git("status", "--short")).toBe("");
});

test("what someone put between our markers, or left without one, stays", () => {
  const project = repository({ "AGENTS.md": "# Mine\n" });
  project.ok("connect", "codex", "--yes");
  project
    .replace("AGENTS.md", "<!-- taskstate:end -->", "## Also mine")
    .replace(".codex/config.toml", "# taskstate:end", '\n[mcp_servers.db]\ncommand = "db"\n# taskstate:end');
  expect(project.ok("connect", "codex", "--yes")).toContain("already");
  project.ok("disconnect", "codex", "--yes");
  expect(project.read("AGENTS.md")).toBe("# Mine\n## Also mine\n");
  expect(project.read(".codex/config.toml")).toBe('\n[mcp_servers.db]\ncommand = "db"\n');
});

test("someone's own hook that calls us is theirs", () => {
  const { sh, both } = hookCommands("claude");
  const commands = [
    "node_modules/.bin/taskstate hook claude",
    `npm run lint && ${sh}`,
    `npm run lint; ${both}`,
    `${both}; say done`,
  ];
  const text = JSON.stringify({
    hooks: { Stop: [{ hooks: commands.map((command) => ({ type: "command", command })) }] },
  });
  const project = repository({ ".claude/settings.json": text });
  for (const command of ["connect", "disconnect"]) project.ok(command, "claude", "--yes");
  expect(project.read(".claude/settings.json")).toBe(text);
});

test("links survive, also to a folder or to a file that is not there yet", () => {
  const project = repository({});
  fs.symlinkSync(folder({}).dir, project.path(".claude"));
  fs.symlinkSync("AGENTS.md", project.path("CLAUDE.md"));
  project.commit().ok("connect", "claude", "--yes");
  expect(project.read("AGENTS.md")).toContain("taskstate:begin");
  project.ok("disconnect", "claude", "--yes");
  expect([project.git("status", "--short"), fs.readdirSync(project.path(".claude"))]).toEqual(["", []]);
});

test("the pointer is taken from where it was put, though another instruction file has appeared", () => {
  const project = repository({ "AGENTS.md": "# Mine\n" });
  project.ok("connect", "claude", "--yes");
  project.write({ "CLAUDE.md": "# New\n" }).ok("disconnect", "claude", "--yes");
  expect(project.git("status", "--short")).toBe("?? CLAUDE.md");
});

test.runIf(onPosix)("the written command works with no Node on the PATH, and is harmless to a teammate", () => {
  const project = repository(LAMP);
  project.ok("connect", "claude", "--yes");
  const { command } = JSON.parse(project.read(".claude/settings.json")).hooks.SessionStart[0].hooks[0];
  const run = (env) =>
    spawnSync("/bin/sh", ["-c", command], {
      env,
      encoding: "utf8",
      input: JSON.stringify({ hook_event_name: "SessionStart", cwd: project.dir }),
    });
  expect(run({ PATH: "/nowhere", TASKSTATE_HOME: process.env.TASKSTATE_HOME }).stdout).toContain("The lamp is on.");
  expect(run({ PATH: "/nowhere", HOME: folder({}).dir })).toMatchObject({ status: 0, stdout: "", stderr: "" });
});

test("connecting is not the task's change, but a later edit to those files is; a linked pointer is shared", () => {
  const project = repository({
    ...LAMP,
    "AGENTS.md": "# Mine\n",
    "TASK_STATE.md": `${LAMP["TASK_STATE.md"]}\n## Scope\n- allow: \`lamp.txt\`\n`,
  });
  fs.symlinkSync("AGENTS.md", project.path("CLAUDE.md"));
  project.commit().approve();
  for (const agent of ["claude", "codex"]) project.ok("connect", agent, "--yes");
  expect(project.status()).toMatchObject({ changes: [], findings: [] });
  project.ok("disconnect", "claude", "--yes");
  expect(project.read("AGENTS.md")).toContain("taskstate:begin");
  expect(project.replace(".codex/hooks.json", '"Stop"', '"Never"').status().findings).toMatchObject([
    { file: ".codex/hooks.json" },
  ]);
});

test("doctor says when each hook last fired", () => {
  const project = repository(LAMP);
  project.ok("connect", "codex", "--yes");
  expect(project.ok("doctor")).toMatch(/Codex: connected\n {2}SessionStart: never fired[^]*\/hooks/);
  conversation("codex", project).start();
  expect(project.ok("doctor")).toMatch(/SessionStart: last fired \d{4}.*\n {2}PreToolUse: never fired/);
});

test("doctor tries the launcher, since hooks keep silent if it does not start", () => {
  const home = folder({});
  const project = repository(LAMP, { TASKSTATE_HOME: home.path("José's state") });
  const problems = () => JSON.parse(project.ok("doctor", "--json")).agents[0].problems;
  project.ok("connect", "claude", "--yes");
  expect(problems()).toEqual([]);
  home.remove("José's state/bin/cli.js");
  expect(problems()).toEqual([expect.stringContaining("does not start")]);
  project.ok("connect", "claude", "--yes");
  expect(problems()).toEqual([]);
});

const RELEASED = JSON.parse(fs.readFileSync(new URL("../fixtures/v1/connections.json", import.meta.url), "utf8"));

test.each(Object.keys(RELEASED))("what the first release wrote on %s is replaced by connecting again", (system) => {
  const fresh = repository({});
  const project = repository(RELEASED[system]);
  const outdated = () =>
    JSON.parse(project.ok("doctor", "--json")).agents.flatMap(({ agent, isOutdated }) => (isOutdated ? agent : []));
  expect(outdated()).toEqual(["claude", "codex", "gemini", "cursor"]);
  expect(project.ok("doctor")).toContain(".claude/settings.json lacks the current hooks. Connect again.");
  for (const agent of AGENTS) for (const each of [fresh, project]) each.ok("connect", agent, "--yes");
  expect(outdated()).toEqual([]);
  for (const name of AGENTS.map((agent) => PROTOCOLS[agent].hooksFile))
    expect(JSON.parse(project.read(name)).hooks, name).toEqual(JSON.parse(fresh.read(name)).hooks);
  for (const agent of AGENTS) project.ok("disconnect", agent, "--yes");
  expect(contents(project)).toEqual({});
  project.ok("connect", "codex", "--yes");
  expect(parseToml(project.read(".codex/config.toml")).mcp_servers.taskstate.env_vars).toContain("JAVA_HOME");
});

test("what the first release wrote can be disconnected as it is", () => {
  const project = repository(RELEASED.posix);
  for (const agent of AGENTS) project.ok("disconnect", agent, "--yes");
  expect(contents(project)).toEqual({});
});
