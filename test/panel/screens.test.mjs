import fs from "node:fs";
import { expect, test } from "vitest";
import { formFor } from "../../src/hosts/vscode/panel/new-task";
import { openPanel } from "../support/panel-test.mjs";
import { PLANS } from "../support/plans.mjs";
import { LAMP, repository, TASK } from "../support/project.mjs";
import { scriptedAgent } from "../support/scripted-agent.mjs";
import { addTotalTest, fixTotal, ISSUE, shop } from "../support/shop.mjs";

test("a pasted issue fills the form, and Create Task writes it, approves it and runs it", async () => {
  const project = repository({ "notes.txt": "" });
  const panel = await openPanel(project);
  panel.showNewTask(project.dir, ["npm test"]);
  await panel.page.locator("#goal:focus").waitFor();
  await panel.page.evaluate((text) => navigator.clipboard.writeText(text), ISSUE);
  await panel.page.keyboard.press("ControlOrMeta+v");
  await expect.poll(() => panel.page.locator("#check-1").inputValue()).toBe("npm test");
  await panel.page.locator("#check-1").fill("");
  await panel.page.getByLabel("Kind").selectOption("Feature");
  await panel.button("Create Task").click();
  await panel.asked("runAll");
  expect(project.status()).toMatchObject({
    kind: "feature",
    contract: "approved",
    criteria: [
      { text: "Totals add up", check: "npm test" },
      { text: "The receipt reads well", check: null },
    ],
  });
  expect(project.read()).toContain("Two and three make minus one.");
});

test("the form warns as an approval would, forgets an error that was mended, and Enter leads to the next row", async () => {
  const project = repository({ "notes.txt": "" }).write({ "notes.txt": "earlier work" });
  const panel = await openPanel(project);
  panel.showNewTask(project.dir, ["echo ok"]);
  await panel.sees("cannot fail");
  await panel.sees("What has changed already");
  expect(project.git("status", "--short", "--ignored")).toBe("M notes.txt");
  await panel.button("Create Task").click();
  await panel.page.getByRole("alert").waitFor();
  await panel.field("Goal").fill("The lamp is on");
  await panel.page.getByRole("alert").waitFor({ state: "detached" });
  await panel.field("Criterion").press("Enter");
  await panel.page.locator("#criterion-1:focus").waitFor();
  await panel.page.keyboard.press("ControlOrMeta+Enter");
  await panel.asked("runAll");
  expect(project.status().contract).toBe("approved");
});

test.each([
  ["a character that no field shows", (_, panel) => panel.field("Check").fill("npm\u200b test"), "npm\\u{200b} test"],
  ["a warning that came too late", (project) => project.write({ "notes.txt": "new" }), "What has changed already"],
])("%s keeps the form from approving", async (_, act, shown) => {
  const project = repository({ "notes.txt": "" });
  const panel = await openPanel(project);
  panel.showNewTask(project.dir, ["echo ok"]);
  await panel.sees("cannot fail");
  await panel.field("Goal").fill("The lamp is on");
  await act(project, panel);
  await panel.button("Create Task").click();
  await panel.button("Approve and Run").waitFor();
  await panel.sees(shown);
  expect(project.status().contract).toBe("unapproved");
});

test("an approval shows what changed and every command whole, and approves only what it showed", async () => {
  const project = repository(LAMP).approve();
  const long = `node check.js ${"--and-more ".repeat(30)}--last`;
  project.replace(TASK, "node check.js", long).replace(TASK, "The lamp is on.", "Anything goes.");
  project.replace(TASK, "It is on", "It is there");
  const panel = await openPanel(project);
  await panel.sees('The criterion "It is on" is now "It is there"');
  await panel.button("See What Changed").click();
  await panel.asked("approve");
  await panel.showApproval();
  await panel.sees("The goal was: The lamp is on.");
  await panel.sees('The check of "It is there" changed from `node check.js` to');
  expect(await panel.section("Criteria").innerText()).toContain(`$ ${long}`);

  project.replace(TASK, "--last", "--slipped-in");
  await panel.button("Approve").click();
  await panel.sees("changed while you were reading it");
  await panel.sees("--slipped-in");
  expect(project.status().contract).toBe("changed");
  await panel.button("Approve").click();
  await panel.headline("In progress");
  expect(project.status().contract).toBe("approved");
});

const PICTURE = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

function pastePicture(field, base64) {
  const clipboardData = new DataTransfer();
  const bytes = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
  clipboardData.items.add(new File([bytes], "shot.png", { type: "image/png" }));
  field.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
}

test("what was seen goes to the agent with the comments, and into the record at the finish", async () => {
  const project = addTotalTest(shop());
  project.write({ [TASK]: `${project.read()}- [x] The receipt reads well\n` }).approve();
  fixTotal(project).ok("run");
  const panel = await openPanel(project);
  const code = project.read("src/shop.js").split("\n")[0];
  const comment = { file: "src/shop.js", line: 1, code, copies: 1, text: "Name these" };
  const note = async (text) => {
    panel.showReview();
    await panel.field("What you saw").fill(text);
    await panel.field("What you saw").evaluate(pastePicture, PICTURE);
    await panel.button("Picture 1").waitFor();
  };
  panel.session.keepComments([comment]);
  await note("The sum is cut off");
  await panel.load();
  expect(await panel.field("What you saw").inputValue()).toBe("The sum is cut off");
  await panel.button("Send Back...").click();
  await panel.sees("It is sent with your 1 comment and 1 note.");
  await panel.button("Send Back").click();
  await panel.sees("sent back", panel.page.locator(".standing"));
  const [, picture] = /> Criterion 2: The sum is cut off \(picture: `(.*)`\)\n\nOn src\/shop.js:1:/.exec(
    project.ok("resume"),
  );
  expect(fs.readFileSync(project.path(picture), "base64")).toBe(PICTURE);

  await panel.button("Withdraw").click();
  await expect.poll(() => panel.session.state.comments).toEqual([comment]);
  panel.session.keepComments([]);
  await note("It fits now");
  await panel.button("Confirm and Finish").click();
  await panel.headline("Finished");
  await panel.sees("It fits now", panel.row("The receipt reads well"));
  expect(project.read()).toContain(`- Seen for criterion 2: It fits now (picture: \`${picture}\`)\n`);
  expect(project.ok("report")).toContain("  - It fits now\n");
});

test("for a test that was switched off, restoring it comes first", async () => {
  const project = addTotalTest(shop()).approve();
  fixTotal(project)
    .replace("test/label.test.js", /test\(/, "test.skip(")
    .cli("run");
  const panel = await openPanel(project);
  panel.showReview();
  await panel.button("Restore the Tests...").waitFor();
  expect(await panel.page.locator(".bar vscode-button").allInnerTexts()).toEqual([
    "Restore the Tests...",
    "Accept and Finish",
    "Send Back...",
  ]);
});

test("a wrong kind is changed in one step, with no approval and no new run, and that can be undone", async () => {
  const project = fixTotal(shop().approve());
  project.cli("run");
  const panel = await openPanel(project);
  await panel.sees("Passes without the change too");
  await panel.page.getByLabel("Kind").selectOption("Refactor");
  await panel.headline("Ready for review");
  expect(project.status()).toMatchObject({ kind: "refactor", contract: "approved" });
  await panel.button("Undo").click();
  await panel.sees("Passes without the change too");
  expect(await panel.page.getByLabel("Kind").inputValue()).toBe("");
});

test("by keyboard alone: read the history, confirm and finish, and start anew", async () => {
  const project = repository(LAMP).approve();
  project.replace(TASK, "\n\n## Stop", "\n- [x] It looks warm\n\n## Stop").approve();
  project.write({ "shade.txt": "green" }).commit().ok("base", "HEAD", "--yes");
  project.ok("run");
  const panel = await openPanel(project);
  const { keyboard } = panel.page;
  await panel.headline("1 criterion to confirm");

  await panel.tabTo("History");
  await keyboard.press("ArrowRight");
  await panel.sees("node check.js", panel.section("History"));
  expect(await panel.section("History").innerText()).toMatch(
    /node check\.js[^]*\b[\da-f]{8}\b[^]*approved[^]*approved/i,
  );

  await panel.tabTo("Review and Finish");
  await keyboard.press("Enter");
  await panel.asked("review");
  panel.showReview();
  await panel.field("What you saw").waitFor();
  await panel.tabTo("Confirm and Finish");
  await keyboard.press("Enter");
  await panel.headline("Finished");
  const finished = project.read();

  await panel.tabTo("More Actions...");
  await keyboard.press("Enter");
  await panel.page.locator('[role="menuitem"]:focus', { hasText: "New Task" }).waitFor();
  await keyboard.press("Enter");
  await panel.asked("newTask", "inPanel");
  panel.showNewTask(project.dir);
  await panel.field("Goal").waitFor();
  await keyboard.insertText("The lamp is dusted");
  await keyboard.press("Enter");
  await panel.sees("The lamp is dusted", panel.section("Criteria"));
  const [archive] = fs.readdirSync(project.path(".taskstate/archive"));
  expect(project.read(`.taskstate/archive/${archive}`)).toBe(finished);
  expect(project.status()).toMatchObject({ contract: "unapproved", goal: "The lamp is dusted" });
});

test("a review is sent back, goes out of date, and leaves a past task that can only be read", async () => {
  const project = addTotalTest(shop());
  project.write({ [TASK]: `${project.read()}- [x] The receipt reads well\n` }).approve();
  fixTotal(project).ok("run");
  const panel = await openPanel(project);
  const { keyboard } = panel.page;
  panel.showReview();
  await panel.button("Send Back...").click();
  await keyboard.type("Say so in the README");
  await keyboard.press("Enter");
  await panel.sees("You sent this back");
  await panel.asked("resume");
  await panel.headline("In progress");

  project.write({ "README.md": "Totals add up.\n" }).ok("run");
  await panel.refresh();
  await panel.rowButton("The receipt reads well", "Edit Criterion");
  await keyboard.type(" aloud");
  panel.showReview();
  await panel.button("Confirm and Finish").waitFor();
  project.write({ "README.md": "Slipped in.\n" }).ok("run");
  await panel.refresh();
  await panel.button("Review Again").click();
  expect(await panel.button("Confirm and Finish").count()).toBe(0);
  await panel.asked("review");
  panel.showReview();
  await panel.button("Confirm and Finish").click();
  await panel.button("Copy Pull Request Description").waitFor();
  const finished = project.read();

  panel.showNewTask(project.dir);
  await panel.field("Goal").fill("Labels are bold");
  await panel.button("Create Task").click();
  await panel.headline("0 of 1");
  // What was being typed into the finished task is not this one's.
  expect(await panel.field("Criterion").count()).toBe(0);

  project.write({ "src/shop.js": "" });
  const [{ file }] = JSON.parse(project.ok("list", "--json")).pastTasks;
  panel.session.pastTask = project.path(file);
  await panel.refresh();
  await panel.headline("Finished");
  await panel.sees('Proven by "totals add up"');
  await panel.button("History").click();
  await panel.sees("Say so in the README", panel.section("History"));
  expect(await panel.button("Edit Criterion").count()).toBe(0);
  expect([project.read(file), project.status().goal]).toEqual([finished, "Labels are bold"]);
});

test("a dispute shows its criterion, its test, its failure and the first agent's answer", async () => {
  const project = addTotalTest(shop().approve()).replace("src/shop.js", "a - b", "Math.abs(a) + b");
  project.ok("run");
  const panel = await openPanel(project);
  panel.showReview();
  await panel.button("Ask an Agent...").click();
  await panel.asked("secondOpinion");

  const agent = scriptedAgent(
    `sed 's/totals add up/refunds count/; s/(2, 3) === 5/(-2, 3) === 1/' test/total.test.js > test/refund.test.js`,
  );
  project.cli("second-opinion", "--command", agent.command, "--yes");
  project.ok("note", "Refunds are another task");
  await panel.refresh();
  panel.showReview();
  await panel.sees("Disputed by a second opinion");
  expect(await panel.section("Findings").innerText()).toMatch(
    /"refunds count": not so[^]*Criterion 1: Totals add up[^]*\(-2, 3\)[^]*Refunds are another task/,
  );
  await panel.picture("dispute");
});

async function formWithPlans(project, file) {
  const panel = await openPanel(project);
  panel.session.update({ screen: await formFor(project.dir, file && project.path(file)) });
  return panel;
}

test("the form lists the plans, and one fills it with all that Create Task then approves", async () => {
  const project = repository({ ...PLANS.claude, ...PLANS.speckit });
  const panel = await formWithPlans(project);
  await panel.button("Refactor the pump").click();
  await panel.asked("startFromPlan", project.path("plans/quiet-pump.md"));
  panel.session.update({ screen: await formFor(project.dir, project.path("plans/quiet-pump.md")) });
  await panel.sees("It only has to go on passing");
  expect(await panel.field("Other checks").inputValue()).toBe("npm test");
  await panel.field("Constraints").fill("Keep the fuse");
  await panel.page.keyboard.press("Enter");
  await panel.page.keyboard.type("Keep the dial");
  await panel.button("Create Task").click();
  await panel.asked("runAll");
  expect(project.status()).toMatchObject({
    contract: "approved",
    kind: "refactor",
    constraints: ["Keep the fuse", "Keep the dial"],
    criteria: [{ check: "npm run lint", guard: true }, { check: null }],
    steps: [{ text: "1. Move the clock" }, {}],
  });
  await panel.button("plans/quiet-pump.md").click();
  await panel.asked("openLink", "plans%2Fquiet-pump.md");
});

test("a plan replaces what was typed only on request, and a task that is handed over for checks runs nothing", async () => {
  const project = repository(PLANS.speckit);
  const panel = await formWithPlans(project);
  await panel.field("Goal").fill("My own goal");
  panel.session.update({ screen: await formFor(project.dir, project.path("specs/004-timer")) });
  await panel.sees("This form is not empty");
  expect(await panel.field("Goal").inputValue()).toBe("My own goal");
  await panel.button('Replace it with "Timer"').click();
  await panel.button("Have an agent add the missing checks").click();
  await panel.asked("addChecks");
  expect(project.status()).toMatchObject({ contract: "unapproved", verification: [{ lastRun: null }] });
});
