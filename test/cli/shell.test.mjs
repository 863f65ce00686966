import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { runCommand } from "../../src/core/check/io/run-command";
import { parseShell } from "../../src/core/check/shell/parse";
import { cannotFail } from "../../src/core/check/shell/plan";
import { folder } from "../support/project.mjs";
import { onPosix } from "../support/systems.mjs";

const SEED = Number(process.env.SEED ?? 20261225);
const RUNS = Number(process.env.RUNS ?? 25);

/** `good` and `bad` print a line, and exit with 0 and 3. */
function workplace() {
  const project = folder({
    "bin/good": "#!/bin/sh\necho fine\n",
    "bin/bad": "#!/bin/sh\necho expected error\nexit 3\n",
    "words.txt": "one\ntwo\n",
    "lenient.sh": "false | cat\nno-such-tool 2>/dev/null\nfalse\ntrue\n",
  });
  for (const name of ["good", "bad"]) fs.chmodSync(project.path(`bin/${name}`), 0o755);
  return project;
}
const project = workplace();
const WITH_BASH = { PATH: project.path("bin") + path.delimiter + process.env.PATH };

/** A search path with the usual programs and no bash. */
function withoutBash() {
  const { dir } = folder({});
  for (const name of "cat cmp env grep head kill mkdir rm sh sleep sort tail tee wc xargs yes".split(" ")) {
    const file = process.env.PATH.split(":")
      .map((entry) => path.join(entry, name))
      .find((candidate) => fs.existsSync(candidate));
    if (file) fs.symlinkSync(file, path.join(dir, name));
  }
  fs.symlinkSync(process.execPath, path.join(dir, "node"));
  return { PATH: `${project.path("bin")}:${dir}` };
}

describe.each([["bash", WITH_BASH], ...(onPosix ? [["only sh", withoutBash()]] : [])])("with %s", (_, env) => {
  const run = (command) => runCommand(command, project.dir, { env });

  test.each([
    ["! grep -q three words.txt", 0],
    ["! grep -q three no-such-file", 2],
    ["! grep -sq three no-such-file", 0],
    ["! env bad", 0],
    ["! env no-such-tool", 127],
    ['test -z "$(cat words.txt | xargs no-such-tool)"', 127],
    ["env no-such-tool || good", 0],
    ["grep -c three words.txt; good", 0],
    ["grep -c three words.txt", 1],
  ])("an error is not an answer: %s exits %d", async (command, code) => {
    expect((await run(command)).code).toBe(code);
  });

  test.each([
    "bad | sort",
    "bad 2>&1 | tail -5",
    "bad | tee out.log | cat",
    'bad | grep -v "^#"',
    "bad | grep error",
    "bad | head -5",
    "bad; echo finished",
    "bad; exit 0",
    'bad; echo "code $?"',
    "bad; code=$?; echo $code",
    "bad | tail; echo $?",
    "bad | tail && good",
    "bad | tail || exit 1",
    "bad && good\ngood",
    "set -e\nbad && good\nfor n in 1 2; do\n  good\ndone",
    "set -e\nbad | cat\ngood",
    "(bad; good) && good",
    "{ bad; good; } | cat",
    "for n in 1 2; do [ $n = 2 ] || bad; done",
    "if good; then bad; good; fi",
    "case a in b) good ;; a) bad; good ;; esac",
    "steps() { bad | cat; }; steps",
    "trap 'exit 0' EXIT; bad",
    "cat <<EOF; bad # it's (not) code\n; | ' \"\nEOF\ngood",
  ])("a failure does not hide in %j", async (command) => {
    expect(await run(command)).toMatchObject({
      code: 3,
      output: expect.stringMatching(/^\[Task State\] `bad[^`]*` failed with exit code 3/m),
    });
    expect(cannotFail(command)).toBe(false);
  });

  test.each([
    ["bad &> out.log", 3],
    ["bad &>> out.log; good", 3],
    ["(exit 4) | cat", 4],
    ["set -e; (good; exit 4) | cat", 4],
    ["out=$(bad); echo $out", 3],
    ["bad > out.log; test -f out.log", 3],
    ["bad & wait $!; good", 3],
    ["! grep -q one words.txt; good", 1],
    ["grep three words.txt | sort", 1],
    ["grep one no-such-file | wc -l", 2],
    ["test -f no-such-file && good\ngood", 1],
    ["good | grep -q absent", 1],
    ["! ./not-written.sh", 127],
    ["good; if", 2],
  ])("%j ends with %i", async (command, code) => {
    const exit = await run(command);
    expect([exit.code, exit.missingProgram]).toEqual([code, undefined]);
  });

  test.each([
    "good | grep -q fine",
    'bad | grep -q "expected error"',
    "bad 2>&1 | tee out.log | grep error >/dev/null",
    'bad > out.log; grep -q "expected error" out.log',
    'out=$(bad); echo "$out" | grep -q expected',
    "! grep three words.txt",
    "! bad | grep three; good",
    "yes | head -1",
    "while :; do echo y; done | head -1",
    `node -e 'setInterval(() => process.stdout.write("y\\n"))' | head -1`,
    "bad || good",
    "bad && good || good; good",
    "if bad; then exit 1; fi",
    "while bad | cat && bad; do :; done; until good; do :; done",
    "bad; test $? -eq 3",
    "bad\nif [ $? -ne 3 ]; then exit 1; fi",
    "bad; code=$?; good; [ $code = 3 ]",
    "bad; case $? in 3) ;; *) exit 1 ;; esac",
    "(good; bad); test $? -eq 3",
    'test "$(grep three words.txt | wc -l)" -eq 0',
    "grep three words.txt | wc -l",
    "count=$(grep -c three words.txt); [ $count -eq 0 ]",
    "good | grep -v fine | sort",
    "sleep 30 & good; kill $!; wait $!; kill %1; rm no-such-file; good",
    "grep -q three words.txt && exit 1; good",
    "[ -f .env ] && . ./.env\ngood",
    "set -e; [ -d old ] && rm -r old; good",
    'for n in 1 2; do [ "$n" = 2 ] && break; good; done',
    "has() { grep -q three words.txt; }; if has; then exit 1; fi",
    "command -v no-such-tool || good",
    "if command -v no-such-tool; then no-such-tool; fi",
    "no-such-tool --version || good",
    "good || no-such-tool",
    'NOTHING=; $NOTHING good; PATH="$PWD/bin" good',
    "good &> out.log; grep -q fine out.log",
    "sh lenient.sh && . ./lenient.sh",
  ])("%j keeps its meaning", async (command) => {
    expect(await run(command)).toEqual({ code: 0, timedOut: false, output: expect.not.stringContaining("Task State") });
  });

  test.each([
    "no-such-tool",
    "! no-such-tool -q TODO src",
    'test -z "$(no-such-tool -l .)"',
    'test -z "`no-such-tool -l .`"',
    "no-such-tool src; good",
    "no-such-tool 2>/dev/null | wc -l | grep -q 0",
    "no-such-tool; test $? -ne 0",
    "if no-such-tool -q TODO; then exit 1; fi",
    "no-such-tool -q TODO && exit 1 || exit 0",
    "no-such-tool || { echo failed; exit 1; }",
    "bad || no-such-tool",
    "no-such-tool & good",
    "TOOL=no-such-tool; ! A=1 $TOOL",
    "for file in $(no-such-tool); do bad; done",
  ])("the missing program in %j is named", async (command) => {
    const exit = await run(command);
    expect(exit.missingProgram).toBe("no-such-tool");
    expect(exit.code).toBeGreaterThan(0);
  });

  test.each([
    "echo ok",
    "true",
    "exit 0; bad",
    "bad || true",
    "bad || :",
    "bad || exit 0",
    "bad || echo failed",
    "bad && echo passed || echo failed",
    "(bad | tail) || true; echo done",
    "if bad; then echo passed; else echo failed; fi",
    'echo "$(bad)"',
    "bad &",
    "bad & wait",
  ])("%j cannot fail, and the reader knows", async (command) => {
    expect([(await run(command)).code, cannotFail(command)]).toEqual([0, true]);
  });
});

describe("in bash", () => {
  const run = (command, options) => runCommand(command, project.dir, { env: WITH_BASH, ...options });
  const plain = (command) =>
    spawnSync("bash", ["-c", command], { cwd: project.dir, env: { ...process.env, ...WITH_BASH }, encoding: "utf8" });

  test.each([
    "source lenient.sh; [[ a < b && ( -n $PWD || x =~ ^(x|y)$ ) ]]; echo $?",
    'bad | cat; test "${PIPESTATUS[0]}" -eq 3',
    "mkdir -p made && ls -d made && cd $_ && pwd",
    "n=0; ((n++)); for ((i = 0; i < 2; i++)); do echo $((n + i)); done",
    'files=(a "b )" $(good)); echo "${files[1]}" "${#files[@]}" $\'it\\\'s\' ${none:-"}"}',
    "cmp <(good) <(echo fine) && good \\\n  | cat # ; bad",
    "function greet {\n  cat <<-'END' | sort\n\t$(bad)\n\tEND\n}\ngreet\ngood",
    "sleep 30 & kill -0 $!; kill %1; wait %1 2>/dev/null; good",
    "time good >/dev/null; good",
  ])("%j does what it does without us", async (command) => {
    const { code, output } = await run(`exec 2>/dev/null; ${command}`);
    expect(parseShell(command)).toBeDefined();
    expect([code, output]).toEqual([0, plain(command).stdout]);
  });

  test.runIf(onPosix)("what a check starts inherits no option, function, variable or descriptor", async () => {
    const look = `bash -c 'shopt -o; declare -F; trap; env | grep -ci taskstate_; ls /dev/fd'`;
    const before = execFileSync("bash", ["-c", `export TASKSTATE_RUN=1; ${look}`], {
      encoding: "utf8",
      // With a socket for its input, bash takes itself for a remote shell and reads ~/.bashrc.
      stdio: ["ignore", "pipe", "pipe"],
    });
    expect((await run(`set -a; ${look} | cat; true`)).output).toBe(before);
  });

  test("the line about a hidden failure is streamed too", async () => {
    let streamed = "";
    const { output } = await run("printf half; bad >/dev/null; true", { onOutput: (text) => (streamed += text) });
    expect(output).toBe("half\n[Task State] `bad >/dev/null` failed with exit code 3, though the check went on.\n");
    expect(streamed).toBe(output);
  });

  test.each([
    ["((good) && bad | cat); good", 3],
    ["coproc good; bad && good; good", 3],
    ["bad; { test $? = 0; } | cat", 1],
    ["x=`no-such-tool 'a\\.b'`; test -z \"$x\"", 127],
  ])("%j ends with %i", async (command, code) => expect((await run(command)).code).toBe(code));

  test("a here-document with no end does not pass, since it swallows the commands after it", async () => {
    expect((await run("cat <<EOF\ndata\n  EOF\nbad")).code).not.toBe(0);
  });

  test("a check that cannot be read does not pass", async () => {
    const command = `bad && good; echo ${"$(echo ".repeat(20)}deep${")".repeat(20)}`;
    expect(await run(command)).toMatchObject({ code: 1, output: expect.stringMatching(/deep\n.*could not be read/) });
  });

  test("a check of thousands of lines runs", async () => {
    expect((await run(`${"test 1\n".repeat(3000)}bad\ngood`)).code).toBe(3);
  });

  const { script } = fc.letrec((tie) => ({
    command: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom("good", "bad", "true", "echo $?", "test $? = 0", "! good", "! bad", "bad | sort", "exit 0"),
      tie("script").map((inner) => `( ${inner} )`),
      tie("script").map((inner) => `{ ${inner}; } | cat`),
      tie("script").map((inner) => `echo "$( ${inner} )"`),
      tie("script").map((inner) => `for n in 1 2; do ${inner}; done`),
      fc.tuple(tie("script"), tie("script")).map(([question, body]) => `if ${question}; then ${body}; fi`),
    ),
    script: fc
      .tuple(
        tie("command"),
        fc.array(fc.tuple(fc.constantFrom(" && ", " || ", "; ", "\n"), tie("command")), { maxLength: 2 }),
      )
      .map((parts) => parts.flat(2).join("")),
  }));

  test("any script prints what it prints without us, and fails if it does or if we say why", async () => {
    const property = fc.asyncProperty(fc.constantFrom("", "set -e\n"), script, async (start, rest) => {
      const command = start + rest;
      const { status, stdout } = plain(command);
      const { code, output } = await run(command);
      const [printed, explanation] = output.split("[Task State] ");
      expect(parseShell(command)).toBeDefined();
      expect(printed).toBe(stdout);
      if (explanation) expect([status, code > 0]).toEqual([0, true]);
      else expect(code).toBe(status);
      if (cannotFail(command)) expect(code).toBe(0);
    });
    await fc.assert(property, { seed: SEED, numRuns: RUNS });
  });
});
