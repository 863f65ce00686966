// Criteria with the same words are still two criteria.
import { describe, expect, test } from "vitest";
import { LAMP, repository, TASK } from "../support/project.mjs";

const CHECK = "  - check: `node check.js`\n";
const hall = (check = "") => `### Hall\n- [x] It is on\n${check}`;
const attic = (check = "") => `### Attic\n- [x] It is on\n${check}`;
const markdown = (...groups) => ({ [TASK]: `# Lamps\n\n## Acceptance criteria\n${groups.join("\n")}` });

const story = (id, room, check) => ({ id, title: "It is on", description: room, passes: true, check });
const ralph = (...userStories) => ({ "prd.json": JSON.stringify({ userStories }, null, 2) });

function approved(files) {
  const project = repository({ ...LAMP, ...files });
  project.ok("use", Object.keys(files)[0]);
  return project.approve();
}

describe("a check stays with its own criterion", () => {
  const command = "node check.js";

  test.each([
    ["heading", markdown(hall(CHECK), attic()), markdown(hall(), attic(CHECK))],
    [
      "id",
      ralph(story("A", "Hall", command), story("B", "Hall")),
      ralph(story("A", "Hall"), story("B", "Hall", command)),
    ],
    [
      "details",
      ralph(story(undefined, "Hall", command), story(undefined, "Attic")),
      ralph(story(undefined, "Hall"), story(undefined, "Attic", command)),
    ],
  ])("told apart by %s", (_, before, traded) => {
    const project = approved(before);
    project.cli("run");
    expect(project.states()).toEqual(["verified", "claimed"]);
    expect(project.write(traded).status().contract).toBe("changed");
    expect(project.states()).toEqual(["claimed", "claimed"]);
    project.ok("restore");
    expect(project.states()).toEqual(["verified", "claimed"]);
  });

  test("their order, and a mark on their heading, are no change", () => {
    const project = approved(markdown(hall(CHECK), attic()));
    project.write(markdown(attic(), hall(CHECK).replace("Hall", "Hall (done)")));
    expect(project.status().contract).toBe("approved");
  });
});

test.each([
  [markdown(hall(), attic()), markdown(attic(), hall()), "Hall: It is on"],
  [ralph(story("A", "Hall"), story("B", "Attic")), ralph(story("B", "Attic"), story("A", "Hall")), "A: It is on"],
])("a confirmation follows its own criterion (%#)", (before, reordered, name) => {
  const project = approved(before);
  expect(project.ok("confirm", "1", "--yes")).toContain(name);
  expect(project.write(reordered).states()).toEqual(["claimed", "confirmed"]);
  expect(project.ok("report")).toContain(`[x] ${name}`);
  project.ok("untick", "2");
  project.ok("tick", "2");
  expect(project.states()).toEqual(["claimed", "claimed"]);
});

test("a done sign beside a criterion changes nothing, and the task can be finished", () => {
  const project = repository(LAMP).approve().replace(TASK, "It is on", "It is on ✅");
  project.ok("run");
  expect(project.status()).toMatchObject({ contract: "approved", verdict: "done" });
  project.ok("finish", "--yes");
  expect(project.status().ended.how).toBe("finish");
});
