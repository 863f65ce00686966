// What is decided for Windows and macOS. Scripts stand in for their programs, and do what those are documented to do.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { windowsIdsOfGroup } from "../../src/core/check/io/kill";
import { runCommand } from "../../src/core/check/io/run-command";
import { cmdObjection, keepingSwitches, shellFor } from "../../src/core/check/io/shells";
import { testCommandsIn } from "../../src/core/check/io/suggested-checks";
import { terminalEnvironment } from "../../src/core/check/io/terminal-environment";
import { asCaller, environment } from "../../src/core/common/io/caller";
import { updateFile } from "../../src/core/common/io/safe-write";
import { system, systemOf } from "../../src/core/common/io/system";
import { launcherCommand, launcherScripts, leadOnFromBashHome } from "../../src/core/prompt/io/launcher";
import { hookCommands } from "../../src/hosts/hooks/commands";
import { folder, isAlive, TASK } from "../support/project.mjs";
import { onLinux, onPosix } from "../support/systems.mjs";

const WINDOWS = systemOf("win32");

/** Until the test ends, the core decides as on that system. */
function pretend(platform) {
  const own = { ...system };
  Object.assign(system, systemOf(platform));
  onTestFinished(() => void Object.assign(system, own));
}

function programs(scripts) {
  const home = folder(
    Object.fromEntries(Object.entries(scripts).map(([name, text]) => [name, `#!/bin/sh\n${text}\n`])),
  );
  for (const name of Object.keys(scripts)) fs.chmodSync(home.path(name), 0o755);
  return home;
}

const putOnPath = (...folders) => vi.stubEnv("PATH", [...folders, process.env.PATH].join(path.delimiter));

describe("on Windows", () => {
  const git = programs({ "Git/cmd/git.exe": "", "Git/bin/bash.exe": "", "System32/bash.exe": "" });
  const chosen = (command, ...folders) =>
    shellFor(command, folders.map((name) => git.path(name)).join(path.delimiter), WINDOWS).file ?? "cmd";

  test("the shell is Git's bash, never WSL's, also where only the editor knows of git", () => {
    expect(chosen("npm test", "System32", "Git/cmd")).toBe(git.path("Git/bin/bash.exe"));
    expect(chosen("npm test", "System32")).toBe("cmd");
    vi.stubEnv("TASKSTATE_GIT", git.path("Git/cmd/git.exe"));
    expect(chosen("npm test", "System32")).toBe(git.path("Git/bin/bash.exe"));
  });

  test.each([
    [".\\gradlew test", "cmd"],
    ["node %RUNNER%", "cmd"],
    ["set CI=1 && npm test", "cmd"],
    ["cmd /c test.bat", "cmd"],
    ['"C:/Users/Ann Lee/npm/claude.cmd" -p "--allowedTools=Bash(npm test:*)"', "cmd"],
    ["C:/npm/gemini.cmd --approval-mode auto_edit", "cmd"],
    ['"C:/Users/Ann Lee/bin/claude.exe" -p', "bash"],
    ["./gradlew test", "bash"],
    ["cmd //c test.bat", "bash"],
    ["dotnet test /p:X=1", "bash"],
    ["sed 's /a b' f", "bash"],
    ["msbuild /m\nnpm test", "bash"],
  ])("%j runs in %s", (command, shell) => expect(path.basename(chosen(command, "Git/cmd"), ".exe")).toBe(shell));

  test.each([
    ["npm run build\nnpm test", /first line/],
    ["npm run build; npm test", /split/],
    ["npm test & echo done", /before "&"/],
    ["npm test | sort", /before "\|"/],
    ['npm run build && node -e "a(); b() | c" 2>&1 || exit 1', /^none$/],
    ["node cli.js | findstr usage", /^none$/],
  ])("cmd.exe's objection to %j is %s", (command, objection) =>
    expect(cmdObjection(command) ?? "none").toMatch(objection),
  );

  test.each([
    ["dotnet test /p:A=1 /p:B=2 '/logger:trx' /nologo", "/p:;/logger:;/nologo"],
    ["node cli.js /health; node cli.js /api", "/health;/api"],
    ["node a.js /tmp /tmp/out /c/Users /usr/bin/x >/dev/null 2> /dev/null src/a:b", undefined],
  ])("of %j, bash is told to leave alone %j", (script, starts) =>
    expect(keepingSwitches(script, {}).MSYS2_ARG_CONV_EXCL).toBe(starts),
  );

  test("the user's own list of such arguments is kept", () =>
    expect(keepingSwitches("x /p:A", { MSYS2_ARG_CONV_EXCL: "--root=" })).toEqual({
      MSYS2_ARG_CONV_EXCL: "--root=;/p:",
    }));

  test.each([
    ["Git/cmd", [".venv/Scripts/python -m pytest", "./mvnw test", "./gradlew cleanTest test"]],
    ["System32", [".venv\\Scripts\\python -m pytest", ".\\mvnw test", ".\\gradlew cleanTest test"]],
  ])("with %s on PATH, the suggested checks are ones that its shell finds", (name, commands) => {
    const names = ["pom.xml", "mvnw", "build.gradle", "gradlew", "pytest.ini", ".venv/pyvenv.cfg"];
    vi.stubEnv("PATH", git.path(name));
    const project = folder(Object.fromEntries(names.map((file) => [file, ""])));
    expect(testCommandsIn(project.dir, WINDOWS)).toEqual(expect.arrayContaining(commands));
  });

  test("a copy of the variables, as `ci` makes one, still has its search path", () => {
    pretend("win32");
    expect(asCaller({ folder: ".", env: { Path: "C:\\Git" } }, () => environment().PATH)).toBe("C:\\Git");
  });

  test("the terminal's variables have the editor's drive in upper case, and Windows' own home", () => {
    pretend("win32");
    const setup = {
      variables: { A: "${workspaceFolder} ${userHome}" },
      workspaceFolder: "c:\\shop",
      folder: folder({}).dir,
    };
    expect(terminalEnvironment(setup, { HOME: "H:\\", USERPROFILE: "C:\\Users\\Ann" })).toEqual({
      A: "C:\\shop C:\\Users\\Ann",
    });
    expect(systemOf("linux").usualSpelling("c:/a")).toBe("c:/a");
  });

  test.each([
    ["c:\\Users\\José\\Code\\Code.exe", "%USERPROFILE%\\Code\\Code.exe"],
    ["C:\\Users\\Josépha\\node.exe", "C:\\Users\\Josépha\\node.exe"],
    ["D:\\100%\\node.exe", "D:\\100%%\\node.exe"],
  ])("José's batch file names %s as %s", (runtime, named) =>
    expect(launcherScripts(runtime, { USERPROFILE: "C:\\Users\\José" }, WINDOWS)["taskstate.cmd"]).toContain(
      `"runtime=${named}"`,
    ),
  );

  test("a prompt names the launcher so that Git's bash starts no batch file", () => {
    pretend("win32");
    vi.stubEnv("TASKSTATE_HOME", folder({}).path("Ann Lee"));
    expect(launcherCommand()).toMatch(/^".*Ann Lee\/bin\/taskstate"$/);
  });

  describe.runIf(onPosix)("where Git's bash has another home", () => {
    const LAUNCHER = ".local/state/taskstate/bin/taskstate";
    const hook = (HOME, USERPROFILE) =>
      spawnSync("/bin/sh", ["-c", hookCommands("claude").both], { env: { HOME, USERPROFILE }, encoding: "utf8" });

    test.each([(HOME) => ({ HOME }), (home) => ({ HOMEDRIVE: home, HOMEPATH: "/" })])(
      "the hooks that are connected already reach the launcher (%#)",
      (variables) => {
        const [profile, drive] = [programs({ [LAUNCHER]: 'echo "$@"' }).dir, folder({}).dir];
        expect(hook(drive, profile).stdout).toBe("");
        leadOnFromBashHome(variables(drive));
        expect(hook(drive, profile).stdout).toBe("hook claude\n");
        // The same home as a Linux machine sees it, and as one whose profile it is.
        for (const other of [undefined, drive]) expect(hook(drive, other)).toMatchObject({ status: 0, stdout: "" });
      },
    );

    test("a launcher that is there stays, and a drive that is away is not made", () => {
      const drive = programs({ [LAUNCHER]: "echo mine" });
      leadOnFromBashHome({ HOME: drive.dir, HOMEDRIVE: drive.path("away"), HOMEPATH: "/" });
      expect([hook(drive.dir).stdout, drive.exists("away")]).toEqual(["mine\n", false]);
    });
  });

  test("the processes of a run are picked from Git's ps by their group", () => {
    const listing = [
      "      PID    PPID    PGID     WINPID   TTY         UID    STIME COMMAND",
      "      811       1     811       4100  ?         197609 09:00:01 /usr/bin/bash",
      "I     815     811     811       4104  ?         197609 09:00:01 /c/Program Files/nodejs/node",
      "      820     811    8110       4200  pty0      197609   Jan 20 /usr/bin/vim",
    ];
    expect(windowsIdsOfGroup(listing.join("\r\n"), "811")).toEqual(["4100", "4104"]);
  });

  describe.runIf(onLinux)("under a stand-in for Git's bash", () => {
    function underGitBash() {
      const git = programs({
        "cmd/git.exe": "",
        "bin/bash.exe": 'exec setsid bash "$@"',
        "cmd/ps": String.raw`sed -n 's/^\([0-9]*\) (.*) . \([0-9]*\) \([0-9]*\) .*/ \1 \2 \3 \1/p' /proc/[0-9]*/stat`,
        // It reaches no child, as the real one reaches none whose parent has gone.
        "cmd/taskkill": 'for word; do case $word in [0-9]*) kill -s KILL "$word" ;; esac; done',
      });
      putOnPath(git.path("cmd"));
      pretend("win32");
    }

    test.each([
      ["is stopped", "; echo started; wait; tail -f /dev/null"],
      ["ends", ""],
    ])("a process that has lost its parent ends when the check %s", async (_, rest) => {
      underGitBash();
      const project = folder({});
      const stop = new AbortController();
      const options = { signal: stop.signal, onOutput: () => stop.abort() };
      await runCommand(`sh -c 'tail -f /dev/null & echo $! > pid'${rest}`, project.dir, options);
      await expect.poll(() => isAlive(Number(project.read("pid")))).toBe(false);
    });

    test("a check's switches are listed for it, and its lines keep their numbers", async () => {
      underGitBash();
      const exit = await runCommand('echo /p:X=1 "$MSYS2_ARG_CONV_EXCL"\necho $LINENO', folder({}).dir, {});
      expect(exit).toMatchObject({ code: 0, output: "/p:X=1 /p:\n2\n" });
    });
  });
});

describe.runIf(onLinux)("as on macOS", () => {
  test("this process goes on while ps looks for a check's daemons, which then end", async () => {
    // It answers only once this process has seen that it was asked.
    const tools = programs({
      ps: `cd "\${0%/*}"; touch asked; read -r _ < go; for id in $(cat pid); do echo "$id $(tr '\\0' ' ' < /proc/$id/environ)"; done`,
    });
    tools.shell("mkfifo go");
    putOnPath(tools.dir);
    pretend("darwin");
    const run = runCommand("setsid --wait sh -c 'tail -f /dev/null >/dev/null 2>&1 & echo $! > pid'", tools.dir, {});
    await expect.poll(() => tools.exists("asked")).toBe(true);
    await fs.promises.writeFile(tools.path("go"), "\n");
    expect(await run).toMatchObject({ code: 0 });
    await expect.poll(() => isAlive(Number(tools.read("pid")))).toBe(false);
  });

  /** `meanwhile` runs in the first look, with the file that is looked at as `$5`. */
  async function rewritten(meanwhile) {
    const project = folder({ [TASK]: "head " });
    const log = folder({}).path("seen");
    const first = `[ -e '${log}' ] || { ${meanwhile}; }`;
    putOnPath(programs({ lsof: `${first}; { cat '${project.path(TASK)}'; echo; } >> '${log}'` }).dir);
    pretend("darwin");
    await updateFile(project.path(TASK), (text) => `${text}edit`);
    return { text: project.read(), seen: fs.readFileSync(log, "utf8") };
  }

  test("a rewrite asks lsof once, when the edit is there already", async () =>
    expect(await rewritten(":")).toEqual({ text: "head edit", seen: "head edit\n" }));

  test("an edit does not land in the middle of what another program is writing", async () =>
    expect(await rewritten('printf "tail " >> "$5"')).toMatchObject({ text: "head tail edit" }));
});
