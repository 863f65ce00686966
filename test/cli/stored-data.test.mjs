import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { Project, repository, TASK } from "../support/project.mjs";

// The fixtures are never rewritten. Where they are kept, and how code is fingerprinted, is part of the format too.
const fixture = (name) => fs.readFileSync(path.join(import.meta.dirname, "../fixtures/v1", name));
const hash = (text, length) => createHash("sha256").update(text).digest("hex").slice(0, length);

test("what format version 1 stored opens whole", () => {
  const project = repository({ "lamp.txt": "off" }).write({
    [TASK]: fixture("task.txt"),
    "lamp.txt": "on",
    "shade.txt": "silk",
  });
  const name = `${hash(project.path(TASK), 16)}-${hash("lamp", 8)}.jsonl`;
  project.write({ [`.taskstate/history/${name}`]: fixture("evidence.jsonl") });
  new Project(process.env.TASKSTATE_HOME).write({ [`decisions/${name}`]: fixture("decisions.jsonl") });
  expect(project.status()).toMatchObject({
    contract: "approved",
    verdict: "done",
    ended: { how: "finish" },
    criteria: [{ state: "verified" }, { state: "confirmed" }],
  });
  expect(
    JSON.parse(project.ok("log", "--json"))
      .entries.map(({ kind }) => kind)
      .join(" "),
  ).toBe("approve base run attempt hand_back retry run accept confirm finish");
  // Approving again opens the task, and the accepted finding stays accepted.
  expect(project.approve().status()).toMatchObject({
    ended: null,
    changes: [{ file: "lamp.txt" }, { file: "shade.txt" }],
    findings: [],
  });
});
