import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { ProjectSecrets, TaskService } from "../../src/core/index";
import { folder, repository, task, TASK, worktreeOf } from "../support/project.mjs";
import { onPosix } from "../support/systems.mjs";

const VALUE = "q7Zp2mXv9Lk4Rt8wHj";

const filesIn = (dir) =>
  fs
    .readdirSync(dir, { recursive: true })
    .map((name) => path.join(dir, name))
    .filter((file) => fs.statSync(file).isFile());

test("a value that the check loads from .env is in nothing that is shown or stored, and only the owner reads that", () => {
  const home = folder({}).dir;
  const project = repository(
    {
      ".gitignore": ".env\n",
      "check.sh": '. ./.env; echo "401 for key $PARTNER"; test "$(cat lamp.txt)" = on',
      "lamp.txt": "off",
      [TASK]: task([["It is on", "sh check.sh"]]),
    },
    { TASKSTATE_HOME: home },
  )
    .write({ ".env": `PARTNER=${VALUE}\n` })
    .approve()
    .write({ "lamp.txt": `dim ${VALUE}`, ".env.local": "PIN=4711\n" });
  const shown = [project.cli("run").out];
  project.ok("attempt", "--change", `Sent ${VALUE}`);
  project.ok("note", "--next", `Ask about ${VALUE}`);
  project.ok("note", "--next", "Ask again");
  shown.push(
    ...["status", "status --json", "resume", "report", "log --json"].map((it) => project.ok(...it.split(" "))),
  );
  const stored = [...filesIn(project.path(".taskstate")), ...filesIn(path.join(home, "kept"))];
  const all = [...shown, project.read(), ...[...stored, ...filesIn(home)].map((file) => fs.readFileSync(file))].join();
  expect(shown[0]).toContain("401 for key [masked]");
  expect(all).not.toContain(VALUE);
  expect(all).not.toContain("PIN=4711");
  const open = stored.filter((file) => fs.statSync(file).mode & 0o077).map((file) => path.basename(file));
  if (onPosix) expect(open.sort()).toEqual([".gitignore", "origin"]);
});

test.each([
  [".env", `\uFEFFA=${VALUE}\r\nB=1\r\n`],
  [".env.production.local", `# Keys\n\nexport A = "${VALUE}" # ours\n`],
  ["apps/web/.env", `A='${VALUE}'`],
  ["deploy/prod.env", `A="first line\n${VALUE}"`],
  [".envrc", `use node\nexport A=${VALUE}`],
  [".env", `DATABASE_URL=postgres://app:${VALUE}@db/shop`],
  [".env", `A=${VALUE}#comment`],
  [".env", `A=${VALUE}\nA=later`],
])("knows the value in %s: %j", (file, text) => {
  const { mask, maskNotes } = new ProjectSecrets([folder({ [file]: text }).dir]);
  expect([mask(`got ${VALUE}.`), maskNotes(`got ${VALUE}.`)]).toEqual(["got [masked].", "got [masked]."]);
});

test.each([
  ["DB_PASS=ab#cd3fg", "ab#cd3fg"],
  [String.raw`SMTP_PASS="a\"b9Xk2Lq8"`, 'a"b9Xk2Lq8'],
  ["DATABASE_URL=postgres://shop:correcthorse@db/shop", "correcthorse"],
])("knows the password in %s", (text, password) =>
  expect(new ProjectSecrets([folder({ ".env": text }).dir]).mask(password)).toBe("[masked]"),
);

test("leaves what the project's sample has too, and what only ends like a value", () => {
  const files = {
    ".env": `A=${VALUE}\nADMIN=admin@example.com\nSTART=2024-06-11T00:00:00Z\n`,
    ".env.example": `A=${VALUE}\n`,
  };
  const note = `Sent ${VALUE} to alice@example.com at 2025-01-01T00:00:00Z`;
  expect(new ProjectSecrets([folder(files).dir]).mask(note)).toBe(note);
});

test("knows the main checkout's values in a worktree, and those written since", async () => {
  const project = repository({ [TASK]: task(["a"]) });
  const { mask } = new TaskService(worktreeOf(project, "w").path(TASK));
  expect(await mask(VALUE)).toBe(VALUE);
  project.write({ ".env": `A=${VALUE}` });
  await expect.poll(() => mask(VALUE)).toBe("[masked]");
});

test("a secret that a check prints in two pieces is not shown", async () => {
  const gate = folder({}).path("go");
  const script = `printf 'key ${VALUE.slice(0, 9)}'; touch ${gate}.wait; until [ -f ${gate} ]; do sleep 0.05; done; echo ${VALUE.slice(9)}`;
  const project = folder({ ".env": `A=${VALUE}`, "check.sh": script, [TASK]: task([["a", "sh check.sh"]]) }).approve();
  let shown = "";
  const run = new TaskService(project.path(TASK)).checks.run(["sh check.sh"], { onOutput: (text) => (shown += text) });
  await expect.poll(() => fs.existsSync(`${gate}.wait`)).toBe(true);
  fs.writeFileSync(gate, "");
  await run;
  expect(shown).toBe("key [masked]\n");
});

test("finishing keeps no copy of a .env file that git does not ignore, and the next task is still proven", () => {
  const home = folder({}).dir;
  const proven = (id, file) =>
    task([["On", `grep -q on ${file}`]])
      .replace("Task: lamp", `Task: ${id}`)
      .replace("- Proof: off", "");
  const files = { "lamp.txt": "off", "fan.txt": "off", [TASK]: proven("lamp", "lamp.txt") };
  const project = repository(files, { TASKSTATE_HOME: home }).approve();
  project.write({ "lamp.txt": "on", ".env.local": `A=${VALUE}` }).ok("run");
  project.ok("finish", "--yes");
  expect(filesIn(home).filter((file) => fs.readFileSync(file).includes(VALUE))).toEqual([]);
  project.write({ [TASK]: proven("fan", "fan.txt") }).approve();
  project.write({ "fan.txt": "on", ".env.local": "A=other" }).ok("run");
  expect(project.status().verdict).toBe("done");
});
