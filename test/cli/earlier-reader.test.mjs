import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { TaskService } from "../../src/core/service";
import { conversation } from "../support/agents.mjs";
import { TASK } from "../support/project.mjs";
import { fixedRepository, placeOf } from "../support/stored.mjs";

// Written by the released builds, through `scripts/record-readings.mjs`.
const RECORDINGS = [1, 2].flatMap((version) => {
  const text = fs.readFileSync(new URL(`../fixtures/v${version}/readings.json`, import.meta.url), "utf8");
  return JSON.parse(text).map((recording) => ({ ...recording, version }));
});

function asLeft({ files }) {
  const project = fixedRepository();
  for (const [file, text] of Object.entries(files)) {
    const place = placeOf(project, file);
    fs.mkdirSync(path.dirname(place), { recursive: true });
    fs.writeFileSync(place, text);
  }
  return project;
}

const commandsOf = ({ criteria, verification }) => [
  ...criteria.flatMap(({ check }) => check ?? []),
  ...verification.map(({ command }) => command),
];

describe.each(RECORDINGS)("version $version and $name", ({ approved, ended, cancelled }) => {
  test("it stays approved, and a command that was not shown runs only once a person has approved it", () => {
    const project = asLeft(approved);
    const hasNewCommand = project.read().includes("unapproved.txt");
    const status = project.status();
    const differs = commandsOf(status).toSorted().join() !== approved.commands.toSorted().join();
    expect([status.contract, status.differences, status.next.action === "approve"]).toEqual(["approved", [], differs]);
    expect(status.notices.join().includes("touch unapproved.txt")).toBe(hasNewCommand);
    const printed = project.cli("run").out + project.cli("verify").out;
    for (const command of approved.commands.filter((each) => commandsOf(status).includes(each)))
      expect(printed).toContain(`$ ${command}`);
    expect(project.exists("unapproved.txt")).toBe(false);
    if (differs) expect(project.status().verdict).not.toBe("done");

    expect(project.ok("approve", "--yes").includes("touch unapproved.txt")).toBe(hasNewCommand);
    project.cli("run");
    expect([project.exists("unapproved.txt"), project.status().notices]).toEqual([hasNewCommand, []]);
  });

  test("it stays ended", () => {
    for (const recording of [ended, cancelled]) expect(asLeft(recording).status().ended).toEqual(recording.ended);
    expect([ended.ended, cancelled.ended]).not.toContain(null);
  });
});

describe("a file that version 1 approved, and that is edited since", () => {
  const [{ approved }] = RECORDINGS;

  test("takes progress and an agent's notes", () => {
    const project = asLeft(approved);
    project.ok("tick", "1");
    project.ok("note", "--next", "Sleep");
    expect(
      conversation("claude", project).edit(TASK, "  - Even at noon", "  - Even at noon\n  - Checked at noon"),
    ).toBeUndefined();
    expect(project.status()).toMatchObject({ contract: "approved", nextStep: "Sleep" });
  });

  test("shows only the real change, and Restore leaves the rest", () => {
    const project = asLeft(approved);
    const before = project.read();
    expect(project.replace(TASK, "grep -q off lamp.txt", "true").status().differences).toHaveLength(1);
    project.ok("restore");
    expect(project.read()).toBe(before);
  });

  test("does not have the new command approved along with a person's edit", async () => {
    const project = asLeft(approved);
    const before = process.env.TASKSTATE_HOME;
    process.env.TASKSTATE_HOME = project.env.TASKSTATE_HOME;
    try {
      const change = { field: "criteria", index: 1, was: null, to: { text: "It is quiet", detail: "" } };
      await new TaskService(project.path(TASK)).editing.change(change);
    } finally {
      process.env.TASKSTATE_HOME = before;
    }
    project.cli("run");
    expect([project.status().contract, project.exists("unapproved.txt")]).toEqual(["changed", false]);
  });
});
