import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { TaskService } from "../../src/core/service";
import { LOST_TEXT_NOTICE } from "../../src/core/verdict/wording";
import { conversation } from "../support/agents.mjs";
import { folder, LAMP, repository, task, TASK } from "../support/project.mjs";

const PLAN = task(
  [["It is on", "node check.js"]],
  "\n## Steps\n- [ ] Find the fuse\n- [ ] Flip it\n\n## Stop when\n- max attempts: 2\n",
);
const started = (env) => repository({ ...LAMP, "lamp.txt": "off", [TASK]: PLAN }, env).approve();
const tryLamp = (project, lamp) => project.write({ "lamp.txt": lamp }).cli("run");
const serviceOf = (project) => new TaskService(project.path(TASK));
const ownHome = () => ({ TASKSTATE_HOME: folder({}).dir });

/** Root may write anywhere, so a file stands where the state folder's copies would go. */
function sandboxed(project, work) {
  const kept = path.join(project.env.TASKSTATE_HOME, "kept");
  fs.mkdirSync(kept, { recursive: true });
  fs.renameSync(kept, `${kept}-aside`);
  fs.writeFileSync(kept, "");
  work();
  fs.rmSync(kept);
  fs.renameSync(`${kept}-aside`, kept);
}

describe("after .taskstate is cleaned away", () => {
  test("the attempts, their patches and the limit are still there", () => {
    const project = started();
    tryLamp(project, "dim");
    tryLamp(project, "red");
    const [status, prompt] = [project.status(), project.ok("resume")];
    project.git("clean", "-xfd");
    expect(conversation("claude", project).edit("lamp.txt", "red", "on")).toContain("2 of 2");
    expect([project.status(), project.ok("resume")]).toEqual([status, prompt]);
    expect(project.read(".taskstate/patches/1.patch")).toContain("+dim");
    expect(project.git("status", "--short")).toBe("M lamp.txt");
  });

  test("a past task opens, and looking creates nothing in the project", async () => {
    const project = started();
    tryLamp(project, "on");
    project.ok("finish", "--yes");
    const finished = project.read();
    project.ok("init", "Fan");
    project.git("clean", "-xfd");
    const [past] = JSON.parse(project.ok("list", "--json")).pastTasks;
    expect(project.read(past.file)).toBe(finished);
    await serviceOf(project).snapshot();
    expect(project.exists(".taskstate")).toBe(false);
  });

  test("the history is whole in the project again, should the state folder be lost", () => {
    const project = started(ownHome());
    tryLamp(project, "dim");
    project.git("clean", "-xfd");
    project.ok("status");
    fs.rmSync(path.join(project.env.TASKSTATE_HOME, "kept"), { recursive: true });
    expect(project.status().attempts.used).toBe(1);
  });

  test.each([
    [
      "a torn line",
      (project, journal) => fs.appendFileSync(project.path(`.taskstate/history/${journal}`), '{"v":2,"k'),
    ],
    [
      "a lost result",
      (project, journal) =>
        project.write({ [`.taskstate/running/${path.parse(journal).name}_lost_${Date.now()}`]: "" }),
    ],
  ])("%s still casts doubt on the pass before it", (_, damage) => {
    const project = started();
    tryLamp(project, "on");
    damage(project, fs.readdirSync(project.path(".taskstate/history"))[0]);
    expect(project.states()).toEqual(["stale"]);
    project.git("clean", "-xfd");
    expect(project.states()).toEqual(["stale"]);
  });

  test("a sandbox's work is there, once a hook has seen the command coming", () => {
    const project = started(ownHome());
    sandboxed(project, () => {
      tryLamp(project, "dim");
      expect(project.status().attempts.used).toBe(1);
    });
    expect(conversation("claude", project).shell("git clean -xfd")).toBeUndefined();
    project.git("clean", "-xfd");
    project.git("checkout", "lamp.txt");
    expect(project.ok("resume")).toContain("+ dim");
  });
});

test("a run between `git stash --all` and its pop is kept, and the pop succeeds", () => {
  const project = started();
  tryLamp(project, "dim");
  for (const run of [2, 3]) {
    project.git("stash", "--all");
    project.write({ "lamp.txt": "red" }).git("stash");
    expect(project.cli("run").out).toContain("lamp is off");
    expect(project.git("status", "--short", "--ignored")).toBe("");
    project.shell("git stash drop && git stash pop");
    expect(project.ok("log").match(/run \d/g)).toHaveLength(run);
    expect(project.read(`.taskstate/logs/${run}.log`)).toContain("lamp is off");
  }
  expect(project.status().attempts.used).toBe(1);
});

describe("restore brings back the last good file", () => {
  async function worked() {
    const project = folder({ ...LAMP, [TASK]: PLAN.replace("lamp", "lämp") }).approve();
    const service = serviceOf(project);
    await service.progress.tick({ field: "steps", number: 1 }, true);
    await service.progress.recordAttempt("Shook it");
    project.write({ [TASK]: `${project.read()}\n## Notes\nThe fuse box is behind the coats.\n` });
    await service.snapshot();
    return { project, service, good: project.read() };
  }

  const cutTo = (bytes) => (project) => fs.truncateSync(project.path(TASK), bytes(project.read()));
  test.each([
    ["deleted", (project) => project.remove(TASK)],
    ["emptied", cutTo(() => 0)],
    ["cut to 40 bytes", cutTo(() => 40)],
    ["cut inside a letter", cutTo((text) => text.indexOf("ä") + 1)],
    ["cut in its notes", cutTo((text) => text.length - 10)],
    ["checked out as it was approved", (project) => project.write({ [TASK]: PLAN.replace("lamp", "lämp") })],
    ["written anew", (project) => project.write({ [TASK]: task([["It is on", "true"]]) })],
    ["replaced by other work", (project) => project.write({ [TASK]: "# Fan\n\n- [ ] It turns\n" })],
  ])("when it was %s, and was seen so", async (_, damage) => {
    const { project, service, good } = await worked();
    damage(project);
    const damaged = project.exists(TASK) ? fs.readFileSync(project.path(TASK)) : Buffer.alloc(0);
    service.keep();
    const copy = await service.restoring.restore();
    expect(project.read()).toBe(good);
    expect(copy ? fs.readFileSync(copy) : Buffer.alloc(0)).toEqual(damaged);
  });

  test("until work goes on without a section, which is then among the replaced files", async () => {
    const { project, service, good } = await worked();
    project.replace(TASK, /## Steps[^#]*/, "");
    service.keep();
    project.replace(TASK, "Shook it", "Shook it hard");
    service.keep();
    const later = project.read();
    project.remove(TASK);
    project.ok("restore");
    project.ok("status");
    const copies = fs.readdirSync(project.path(".taskstate/replaced"));
    expect([project.read(), ...copies.map((name) => project.read(`.taskstate/replaced/${name}`))]).toEqual([
      later,
      good,
    ]);
  });

  test("and a cut is told of, and its end is kept once a tick has gone on without it", async () => {
    const { project, service, good } = await worked();
    project.write({ [TASK]: good.slice(0, -10) });
    expect((await service.snapshot()).notices).toContain(LOST_TEXT_NOTICE);
    await service.progress.tick({ field: "steps", number: 2 }, true);
    expect(project.status().notices).not.toContain(LOST_TEXT_NOTICE);
    expect(project.shell("cat .taskstate/replaced/*")).toBe(good);
  });

  test("never with a change that nobody approved", async () => {
    const { project, service, good } = await worked();
    project.replace(TASK, "node check.js", "true");
    await service.snapshot();
    project.remove(TASK);
    await service.restoring.restore();
    expect(project.read()).toBe(good);
  });

  test("of a checklist that was never approved", () => {
    const project = repository({}).write({ [TASK]: "# Shop\n\n- [ ] Bulb\n- [ ] Fuse\n" });
    project.ok("tick", "2");
    project.git("clean", "-fd");
    project.ok("restore");
    expect(project.read()).toBe("# Shop\n\n- [ ] Bulb\n- [x] Fuse\n");
    expect(project.cli("restore").code).toBe(2);
  });
});

test("an edit that a restore took out comes back alone, beside what was approved since", async () => {
  const project = folder({ [TASK]: task(["It glows", "It is warm"]) }).approve();
  const copy = await serviceOf(project.replace(TASK, "It glows", "It shines")).restoring.restore();
  project.replace(TASK, "The lamp is on.", "The lamp is on at dusk.").approve();
  await serviceOf(project).restoring.bringBackEdit(copy);
  expect(project.read()).toBe(task(["It shines", "It is warm"]).replace("is on.", "is on at dusk."));

  project.replace(TASK, "It shines", "It gleams").approve();
  await expect(serviceOf(project).restoring.bringBackEdit(copy)).rejects.toThrow("nothing was written");
});

test("what is stored stays bounded, and each check keeps its last log", async () => {
  const [quiet, loud] = ["test -f lamp.txt", "seq 150000; false"];
  const project = repository({
    "lamp.txt": "off",
    [TASK]: task([
      ["There", quiet],
      ["On", loud],
    ]),
  }).approve();
  const service = serviceOf(project);
  await service.checks.run([quiet]);
  for (let round = 0; round < 8; round++) {
    project.write({ "lamp.txt": `try ${round}` });
    await service.checks.run([loud]);
  }
  // Five logs of 0.94 MB fit into 5 MiB.
  const logs = () => fs.readdirSync(project.path(".taskstate/logs")).map((name) => parseInt(name));
  expect(logs().sort()).toEqual([1, 5, 6, 7, 8, 9]);
  project.remove(".taskstate");
  service.bringBack();
  expect(logs().sort()).toEqual([1, 5, 6, 7, 8, 9]);
  expect(fs.readdirSync(project.path(".taskstate/patches"))).toHaveLength(8);
});

test("the output of a deleted project leaves the state folder after a month, and its history stays", () => {
  const env = ownHome();
  const project = started(env);
  tryLamp(project, "dim");
  const register = path.join(env.TASKSTATE_HOME, "kept");
  const kept = path.join(register, fs.readdirSync(register)[0], ".taskstate");
  for (const kind of ["logs", "history"]) fs.utimesSync(path.join(kept, kind), 0, 0);
  fs.rmSync(project.dir, { recursive: true });
  tryLamp(started(env), "dim");
  expect(["logs", "patches", "history"].filter((kind) => fs.existsSync(path.join(kept, kind)))).toEqual([
    "patches",
    "history",
  ]);
});

test("of several who finish at once, one writes the record", async () => {
  const project = started();
  tryLamp(project, "on");
  const codes = await Promise.all([1, 2, 3].map(async () => (await once(project.start("finish", "--yes"), "exit"))[0]));
  expect(codes.sort()).toEqual([0, 2, 2]);
  expect(project.read().match(/- Finished /g)).toHaveLength(1);
  expect(project.ok("log").match(/finished/gi)).toHaveLength(1);
});
