import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { folder, LAMP, repository, TASK, task } from "../support/project.mjs";

/** A check that waits while the file "hold" is in a folder outside the project, and fails if "fail" was there. */
function gated() {
  const gate = folder({});
  const script = `
    const fs = require("fs");
    const fails = fs.existsSync(process.env.GATE + "/fail");
    console.log("waiting");
    const wait = () => (fs.existsSync(process.env.GATE + "/hold") ? setTimeout(wait, 20) : process.exit(+fails));
    if (!fails) wait();
    else process.exit(1);`;
  const files = { "gate.js": script, "lamp.js": "// off", [TASK]: task([["It passes", "node gate.js"]]) };
  const project = repository(files, { GATE: gate.dir }).approve();
  /** Resolves to what the run printed. */
  async function during(act) {
    gate.write({ hold: "" });
    const child = project.start("run");
    let output = "";
    child.stdout.on("data", (chunk) => (output += chunk));
    await expect.poll(() => output).toContain("waiting");
    try {
      act();
    } finally {
      gate.remove("hold");
    }
    await once(child, "close");
    return output;
  }
  return { project, gate, during };
}

const historyOf = (project) => project.path(`.taskstate/history/${fs.readdirSync(project.path(".taskstate/history"))}`);

describe("code that changes and changes back during a run", () => {
  test("by a stash makes it stale", async () => {
    const { project, during } = gated();
    project.write({ "lamp.js": "// on" });
    await during(() => project.shell("git stash -q && git stash pop -q"));
    expect(project.status().criteria).toMatchObject([{ state: "stale", changed: ["lamp.js"], checked: false }]);
  });

  test("by an edit that is undone is run again", async () => {
    const { project, gate, during } = gated();
    await during(() => {
      project.write({ "lamp.js": "// on" }).write({ "lamp.js": "// off" });
      gate.write({ fail: "" });
    });
    expect(project.states()).toEqual(["failed"]);
  });
});

describe("an older pass does not decide", () => {
  test("when it ends after a failure", async () => {
    const { project, gate, during } = gated();
    await during(() => {
      gate.write({ fail: "" });
      project.cli("run");
    });
    expect(project.status().criteria).toMatchObject([{ state: "failed", checked: false }]);
  });

  test("when the failure's log cannot be written, or its line is torn", () => {
    const { project, gate } = gated();
    project.ok("run");
    gate.write({ fail: "" });
    project.remove(".taskstate/logs");
    expect(project.write({ ".taskstate/logs": "" }).cli("run").code).toBe(1);
    expect(project.states()).toEqual(["failed"]);
    fs.truncateSync(historyOf(project), fs.statSync(historyOf(project)).size - 40);
    expect(project.states()).toEqual(["failed"]);
    const torn = fs.readFileSync(historyOf(project));
    const history = historyOf(project);
    project.forget(path.relative(project.dir, history));
    fs.writeFileSync(history, torn);
    expect(project.states()).toEqual(["stale"]);
  });
});

test("finish waits for a running check", async () => {
  const { project, during } = gated();
  project.ok("run");
  await during(() => expect(project.cli("finish", "--yes").code).toBe(1));
  project.ok("finish", "--yes");
});

describe("a file that the check writes", () => {
  const writing = (statement) =>
    repository({ ...LAMP, "lamp.txt": "off", "check.js": `${statement}\n${LAMP["check.js"]}` }).approve();

  test("is no attempt, and does not keep a fix from being verified", () => {
    const project = writing('require("fs").writeFileSync("report.xml", String(Math.random()));');
    for (let runs = 0; runs < 3; runs++) project.cli("run");
    expect(project.status().attempts.used).toBe(0);
    project.write({ "lamp.txt": "on" }).ok("run");
    expect(project.status()).toMatchObject({ verdict: "done", changes: [{ file: "lamp.txt" }] });
  });

  test("stays code if it was someone's data first", () => {
    const project = writing('require("fs").appendFileSync("prices.json", " ");');
    project.write({ "lamp.txt": "on", "prices.json": "[1]" }).cli("run");
    project.cli("run");
    expect(project.status().criteria).toMatchObject([{ state: "stale", changed: ["prices.json"] }]);
  });

  test("keeps verify --checks-only from passing, if it is code", () => {
    const project = repository({ ...LAMP, [TASK]: `${LAMP[TASK]}\n## Verification\n- \`echo >> check.js\`\n` });
    expect(project.approve().cli("verify", "--checks-only").code).toBe(1);
  });
});
