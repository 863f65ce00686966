import { spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { text } from "node:stream/consumers";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { hasLiveOwner, isKeptAlive, ownerPrefix, withLock } from "../../src/core/history/io/lock";
import { folder, LAMP, repository, TASK, worktreeOf } from "../support/project.mjs";

const AGENT = { env: { CLAUDECODE: "1" } };

const tasks = (all) =>
  Object.fromEntries(
    Object.entries(all).map(([id, keys]) => [`${id}.task.md`, `# ${id}\n\n- Task: ${id}\n${keys}\n\n- [ ] Do ${id}\n`]),
  );

const holders = (project) =>
  Object.fromEntries(JSON.parse(project.ok("list", "--json")).tasks.map(({ id, heldBy }) => [id, heldBy]));

const take = (project, name, ...more) => JSON.parse(project.ok("take", "--as", name, "--json", ...more)).id;

const LOCKS = ".taskstate/locks";

/** As if nothing had happened for so many minutes. */
function age(project, minutes) {
  const then = new Date(Date.now() - minutes * 60_000);
  for (const name of fs.readdirSync(project.path(LOCKS))) fs.utimesSync(project.path(`${LOCKS}/${name}`), then, then);
}

describe("the owner of a ticket with a lease of an hour", () => {
  const ended = spawnSync("git", ["--version"]).pid;
  const owners = {
    "is running": ownerPrefix(),
    "has ended": ownerPrefix().replace(/^\d+/, ended),
    "is in another sandbox": `${ended}-elsewhere-`,
  };

  test.each([
    ["is running", 59, true],
    ["is running", 61, false],
    ["has ended", 0, false],
    ["is in another sandbox", 59, true],
    ["is in another sandbox", 61, false],
  ])("%s, and wrote it %i minutes ago: alive is %s", (owner, minutes, isAlive) => {
    const name = `${owners[owner]}1`;
    const project = folder({ [`${LOCKS}/${name}`]: "" });
    age(project, minutes);
    expect(hasLiveOwner(project.path(`${LOCKS}/${name}`), 3600_000)).toBe(isAlive);
  });

  test.each([
    ["is running", 5, true],
    ["has ended", 0, false],
    ["is in another sandbox", 0, true],
    ["is in another sandbox", 5, false],
  ])("%s, and kept a run's mark alive until %i minutes ago: the run goes on is %s", (owner, minutes, isAlive) => {
    const project = folder({ [`${LOCKS}/mark`]: "" });
    age(project, minutes);
    expect(isKeptAlive(project.path(`${LOCKS}/mark`), owners[owner], Infinity)).toBe(isAlive);
  });
});

test("a lock that is held for longer than its lease is renewed", async () => {
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
  onTestFinished(() => vi.useRealTimers());
  await withLock(folder({}).path("file"), async (ticket) => {
    fs.utimesSync(ticket, 1, 1);
    expect(hasLiveOwner(ticket, 20_000)).toBe(false);
    vi.runOnlyPendingTimers();
    vi.useRealTimers();
    await expect.poll(() => hasLiveOwner(ticket, 20_000)).toBe(true);
  });
});

test("the most urgent task whose dependencies are met is taken first, and then none is free", () => {
  const project = repository(
    tasks({
      a: "- Priority: low",
      b: "",
      c: "- Priority: High",
      d: "- Priority: P0\n- Depends on: a",
      e: "- Priority: P0\n- Status: blocked",
    }),
  );
  expect(["Ada", "Ada", "Bo"].map((name) => take(project, name))).toEqual(["c", "b", "a"]);
  expect(project.cli("take", "--as", "Cy").code).toBe(1);
  project.ok("tick", "1", "--file", "a.task.md");
  project.ok("release", "--as", "Ada");
  project.ok("release", "--as", "Bo");
  expect(take(project, "Cy")).toBe("d");
  expect(project.git("status", "--porcelain")).toBe("M a.task.md");
});

describe("a task that is held", () => {
  const held = () => {
    const project = repository(LAMP).approve();
    take(project, "Ada", "lamp");
    return project;
  };

  test("is refused to others, also under the same name in another worktree", () => {
    const project = held();
    expect(project.cli("take", "lamp", "--as", "Bo")).toMatchObject({ code: 1, err: expect.stringContaining("Ada") });
    expect(worktreeOf(project, "w").cli("take", "lamp", "--as", "Ada").code).toBe(1);
    expect(take(project, "Ada", TASK)).toBe("lamp");
  });

  test("is freed by its holder or a person, and by no other agent", () => {
    const project = held();
    expect(project.cli("release", "lamp", "--as", "Bo").code).toBe(1);
    expect(project.cliWith(AGENT, "release", "--force", "--yes").code).toBe(3);
    expect(project.status().heldBy).toBe("Ada");
    worktreeOf(project, "w").ok("release", "--force", "--yes");
    expect(project.status().heldBy).toBe(null);
  });

  test("stays held while it is worked on, and not for being looked at", () => {
    const project = held();
    const ticket = project.path(`${LOCKS}/${fs.readdirSync(project.path(LOCKS))[0]}`);
    const minutesIdle = () => Math.round((Date.now() - fs.statSync(ticket).mtimeMs) / 60_000);
    age(project, 50);
    project.ok("status");
    project.cli("take", "--as", "Bo");
    expect(minutesIdle()).toBe(50);
    project.ok("run");
    expect(minutesIdle()).toBe(0);
  });

  test.each([61, -61])("is free after %i minutes, and late work does not bring the lock back", (minutes) => {
    const project = held();
    age(project, minutes);
    project.ok("note", "--next", "Go on");
    expect(take(worktreeOf(project, "w"), "Bo")).toBe("lamp");
    expect(holders(project)).toEqual({ lamp: "Bo" });
  });

  test("is free once the holder's worktree is removed", () => {
    const project = repository(LAMP);
    const linked = worktreeOf(project, "w");
    take(linked, "Ada");
    project.git("worktree", "remove", linked.dir);
    expect(take(project, "Bo")).toBe("lamp");
  });
});

test("a task that is proven in a worktree and not merged yet is not handed out again", () => {
  const project = repository({ ...LAMP, "lamp.txt": "off" }).approve();
  worktreeOf(project, "w").write({ "lamp.txt": "on" }).ok("run");
  expect(project.cli("take", "--as", "Bo").code).toBe(1);
});

test("in a worktree, the task that was taken is the one in use, even if it was never committed", () => {
  const project = repository(LAMP).write(tasks({ door: "- Priority: high" }));
  const linked = worktreeOf(project, "w");
  expect([take(linked, "Ada"), linked.status().id, project.status().id]).toEqual(["door", "door", "lamp"]);
});

test("a sandbox that may write only its own worktree can take, record and release", () => {
  const project = repository(LAMP).approve();
  const linked = worktreeOf(project, "w");
  // Node's own permission model stands in for an agent's sandbox. Git only reads.
  const flag = process.allowedNodeEnvironmentFlags.has("--permission") ? "--permission" : "--experimental-permission";
  const NODE_OPTIONS = `${flag} --allow-fs-read=* --allow-fs-write=${linked.dir}/* --allow-child-process`;
  const inSandbox = (...args) => linked.inOwnProcess({ env: { NODE_OPTIONS } }, ...args).code;
  expect(inSandbox("use", "lamp")).toBe(2);
  expect(inSandbox("take", "--as", "Ada")).toBe(0);
  expect(holders(project)).toEqual({ lamp: "Ada" });
  expect(inSandbox("note", "--hand-back", "No bulb")).toBe(0);
  expect(project.status().verdict).toBe("hand_back");
  expect(inSandbox("release", "--as", "Ada")).toBe(0);
  expect(holders(project)).toEqual({ lamp: null });
});

test("of 20 processes that race for 5 tasks, some killed, no two get one task and no task is lost", async () => {
  const ids = Array.from({ length: 5 }, (_, index) => `t${index}`);
  const main = repository(tasks(Object.fromEntries(ids.map((id) => [id, ""]))));
  const checkouts = [main, ...["a", "b", "c", "d"].map((branch) => worktreeOf(main, branch))];
  const racers = Array.from({ length: 20 }, (_, index) => {
    const name = `racer${index}`;
    const child = checkouts[index % 5].start("take", "--as", name, "--json");
    return { name, child, ended: Promise.all([text(child.stdout), once(child, "exit")]) };
  });
  // Each ticket that appears kills a racer of that checkout, so that the kills fall while locks are being taken.
  const victims = checkouts.map((_, place) => racers.filter((_, index) => index % 5 === place).slice(0, 1));
  const watchers = checkouts.map((checkout, place) => {
    checkout.write({ ".taskstate/.gitignore": "*\n" });
    fs.mkdirSync(checkout.path(LOCKS), { recursive: true });
    return fs.watch(checkout.path(LOCKS), () => victims[place].pop()?.child.kill("SIGKILL"));
  });
  const results = await Promise.all(
    racers.map(async ({ name, ended }) => {
      const [out, [code]] = await ended;
      return { name, code, id: code === 0 ? JSON.parse(out).id : undefined };
    }),
  );
  watchers.forEach((watcher) => watcher.close());

  const winners = results.filter(({ code }) => code === 0);
  const killed = results.filter(({ code }) => code === null).map(({ name }) => name);
  const held = holders(main);
  expect(results.filter(({ code }) => ![0, 1, null].includes(code))).toEqual([]);
  expect(killed.length).toBeGreaterThan(0);
  for (const { id, name } of winners) expect(held[id]).toBe(name);
  const names = [...winners.map(({ name }) => name), ...killed];
  expect(ids.filter((id) => !names.includes(held[id]))).toEqual([]);

  for (const checkout of checkouts) age(checkout, 61);
  expect(ids.map(() => take(main, "Late")).sort()).toEqual(ids);
});

test("a worktree keeps its task in use after the lock has ended, until it starts another", () => {
  const main = repository(tasks({ a: "", b: "" }));
  const linked = worktreeOf(main, "w");
  expect(linked.cli("status").err).toContain("a.task.md, b.task.md");
  take(linked, "Ada", "b");
  age(linked, 61);
  expect(linked.status()).toMatchObject({ id: "b", heldBy: null });
  linked.ok("init", "Do c", "--criterion", "It is done");
  expect(linked.status().id).toBe("do-c");
});
