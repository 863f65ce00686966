const assert = require("node:assert/strict");
const { execFileSync, execSync } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");
const vscode = require("vscode");

const extension = vscode.extensions.getExtension("task-state.task-state");
const folder = vscode.workspace.workspaceFolders[0].uri.fsPath;
const file = path.join(folder, "TASK_STATE.md");
const uri = vscode.Uri.file(file);
const command = (name, ...args) => vscode.commands.executeCommand(`taskState.${name}`, ...args);
const git = (...args) =>
  execFileSync("git", ["-c", "user.name=Test", "-c", "user.email=test@localhost", ...args], {
    cwd: folder,
    stdio: "pipe",
  });
const cli = (...args) =>
  execFileSync(process.execPath, [path.join(extension.extensionPath, "dist/cli.js"), ...args], {
    cwd: folder,
    env: { ELECTRON_RUN_AS_NODE: "1", PATH: process.env.PATH, TASKSTATE_HOME: process.env.TASKSTATE_HOME },
  });
const read = () => fs.readFileSync(file, "utf8");
const task = (goal, criteria = "- [ ] a\n- [ ] b\n") =>
  `# T\n\n## Goal\n${goal}\n\n## Acceptance criteria\n${criteria}`;

/** Resolves once the extension's state passes a test. */
function until(holds) {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new Error(`Never became true: ${holds}`)), 30_000);
    const look = (state) => {
      if (!holds(state)) return;
      clearTimeout(timer);
      listener.dispose();
      resolve(state);
    };
    const listener = extension.exports.onDidChange(look);
    look(extension.exports.state);
  });
}

const goalIs = (goal) => until(({ snapshot, broken }) => !broken && snapshot?.task.goal?.text === goal);

async function given(goal, criteria) {
  fs.writeFileSync(file, task(goal, criteria));
  await command("refresh");
  const { snapshot } = await goalIs(goal);
  return (index) => ({ field: "criteria", index, text: snapshot.criteria[index].text, revision: snapshot.revision });
}

/** Applies a fix to the task file's first problem, and saves. */
async function applyQuickFix(title) {
  const { document } = await vscode.window.showTextDocument(uri);
  await vscode.commands.executeCommand("workbench.action.files.revert");
  const [{ range }] = vscode.languages.getDiagnostics(uri);
  const actions = await vscode.commands.executeCommand("vscode.executeCodeActionProvider", uri, range);
  await vscode.workspace.applyEdit(actions.find((action) => action.title === title).edit);
  await document.save();
  await vscode.commands.executeCommand("workbench.action.closeAllEditors");
}

const TESTS = {
  async "every command in the manifest is registered"() {
    const known = await vscode.commands.getCommands();
    assert.deepEqual(
      extension.packageJSON.contributes.commands.filter(({ command }) => !known.includes(command)),
      [],
    );
  },

  async "at most 20 commands can appear in the palette"() {
    const { commands, menus } = extension.packageJSON.contributes;
    const hidden = menus.commandPalette.filter(({ when }) => when === "false");
    assert.ok(commands.length - hidden.length <= 20);
  },

  async "the file is followed when written in place, renamed over, deleted, recreated and switched by git"() {
    await until(({ snapshot }) => snapshot);
    fs.writeFileSync(file, task("in place"));
    await goalIs("in place");
    fs.writeFileSync(`${file}.new`, task("renamed"));
    fs.renameSync(`${file}.new`, file);
    await goalIs("renamed");
    fs.rmSync(file);
    await until(({ snapshot }) => !snapshot);
    fs.writeFileSync(file, task("recreated"));
    await goalIs("recreated");
    git("switch", "--create", "other");
    git("commit", "--all", "--message", "Other");
    git("switch", "main");
    await until(({ snapshot }) => snapshot?.task.id?.text === "export-commas");
  },

  async "a broken file keeps the last good state, gets a diagnostic, and is not written"() {
    const target = await given("good");
    const text = `${read()}<<<<<<< ours\n=======\n`;
    fs.writeFileSync(file, text);
    const { snapshot } = await until(({ broken }) => broken?.line === 9);
    assert.equal(snapshot.task.goal.text, "good");
    assert.match(vscode.languages.getDiagnostics(uri)[0].message, /merge conflict/);
    await command("tick", target(0), true);
    assert.equal(read(), text);
  },

  async "a tick on a file that moved on finds its criterion, or none"() {
    const target = await given("moves");
    fs.writeFileSync(file, task("moves", "- [ ] new\n- [ ] b\n"));
    await Promise.all([command("tick", target(0), true), command("tick", target(1), true)]);
    assert.equal(read(), task("moves", "- [ ] new\n- [x] b\n"));
    assert.equal(extension.exports.state.snapshot.criteria[1].state, "confirmed");
    assert.equal(
      vscode.workspace.textDocuments.some(({ isDirty }) => isDirty),
      false,
    );
  },

  async "with unsaved edits a tick goes into the buffer, and nothing is saved or lost"() {
    const target = await given("unsaved");
    const editor = await vscode.window.showTextDocument(uri);
    await editor.edit((edit) => edit.insert(new vscode.Position(6, 0), "- [ ] typed\n"));
    await command("tick", target(1), true);
    assert.equal(editor.document.getText(), task("unsaved", "- [ ] typed\n- [ ] a\n- [x] b\n"));
    assert.deepEqual([editor.document.isDirty, read()], [true, task("unsaved")]);
    await until(({ unsaved, snapshot }) => unsaved && snapshot.criteria.length === 3);
    await vscode.commands.executeCommand("workbench.action.revertAndCloseActiveEditor");
    await until(({ unsaved, snapshot }) => !unsaved && snapshot.criteria.length === 2);
  },

  async "a problem has a quick fix, and CodeLens runs a check"() {
    const other = path.join(folder, "lens.task.md");
    fs.writeFileSync(
      other,
      "task_id: lens\nacceptance:\n  - Press the # key\n  - text: Runs\n    check: git --version\n",
    );
    const document = await vscode.workspace.openTextDocument(other);
    await command("openAsTask", document.uri);
    const [{ range }] = vscode.languages.getDiagnostics(document.uri);
    const actions = await vscode.commands.executeCommand("vscode.executeCodeActionProvider", document.uri, range);
    await vscode.workspace.applyEdit(actions.find(({ title }) => title === "Put the text in quotes").edit);
    await document.save();
    await until(({ snapshot }) => snapshot.criteria[0].text === "Press the # key" && snapshot.problems.length === 0);

    cli("approve", "--yes");
    const lenses = async () =>
      (await vscode.commands.executeCommand("vscode.executeCodeLensProvider", document.uri))
        .filter((lens) => lens.range.start.line === 3)
        .map((lens) => lens.command);
    const [state, run] = await lenses();
    assert.match(state.title, /not run$/);
    await vscode.commands.executeCommand(run.command, ...run.arguments);
    assert.match((await lenses())[0].title, /needs a test$/);
    fs.rmSync(other);
  },

  async "an odd mark in a box has a quick fix"() {
    await given("odd", "- [?] a\n");
    await applyQuickFix("Change to [x]");
    assert.equal(read(), task("odd", "- [x] a\n"));
  },

  async "a command that would not be run has a quick fix, with or without backticks"() {
    const verification = "- [ ] a\n\n## Verification\n";
    await given("bare", `${verification}- npm test\n`);
    await applyQuickFix("Put the command in backticks");
    assert.equal(read(), task("bare", `${verification}- \`npm test\`\n`));

    await given("in a sentence", `${verification}- \`node --test\` must pass\n`);
    await applyQuickFix("Add `node --test` as a command");
    await until(({ snapshot }) => snapshot.verification[0]?.command === "node --test");
    assert.match(read(), /`node --test` must pass/);
    assert.deepEqual(vscode.languages.getDiagnostics(uri), []);
  },

  async "a check that prints 1 GB adds under 200 MB to the extension host"() {
    const flood =
      "const mib = Buffer.alloc(2 ** 20, 'line\\n');\nrequire('stream').Readable.from(Array(1024).fill(mib)).pipe(process.stdout);\n";
    fs.writeFileSync(path.join(folder, "flood.cjs"), flood);
    await given("floods", "- [ ] a\n  - check: `node flood.cjs`\n");
    cli("approve", "--yes");
    const before = process.memoryUsage.rss();
    await command("runAll");
    const added = (process.resourceUsage().maxRSS * 1024 - before) / 1e6;
    const { state, run } = extension.exports.state.snapshot.criteria[0];
    assert.equal(state, "verified");
    assert.match(
      fs.readFileSync(path.join(folder, `.taskstate/logs/${run.id}.log`), "utf8"),
      /\[\d{10} bytes left out\]/,
    );
    assert.ok(added < 200, `It added ${added} MB.`);
  },

  async "a run can be cancelled, and times out"() {
    await given("hangs", '- [ ] a\n  - check: `node -e "setInterval(() => {}, 1000)"`\n');
    cli("approve", "--yes");
    const run = command("runAll");
    await until(({ running }) => running.length === 1);
    await command("cancelRun");
    await run;
    assert.equal(extension.exports.state.snapshot.criteria[0].state, "open");
    await vscode.workspace.getConfiguration("taskState").update("timeoutSeconds", 1, true);
    await command("runAll");
    assert.equal(extension.exports.state.snapshot.criteria[0].run.outcome, "timed_out");
  },

  async "the prompt for one item is copied at once, and names a command that works"() {
    const target = await given(
      "one item",
      "- [ ] a\n  - Even in a storm\n- [ ] The door shuts\n  - check: `git --version`\n",
    );
    cli("approve", "--yes");
    await command("resumeItem", target(0));
    const prompt = await vscode.env.clipboard.readText();
    assert.match(prompt, /## Next step\nMeet only criterion 1: a\./);
    assert.match(prompt, /one item[^]*Even in a storm/);
    assert.doesNotMatch(prompt, /The door shuts/);
    execSync(/Tick a criterion that has no check: `(.*)`/.exec(prompt)[1], { cwd: folder });
    assert.match(read(), /- \[x\] a/);
  },

  async "only links into the workspace open"() {
    const opened = async (href) => {
      await vscode.commands.executeCommand("workbench.action.closeAllEditors");
      await command("openLink", href);
      return vscode.window.tabGroups.activeTabGroup.tabs.map(({ label }) => label);
    };
    fs.writeFileSync(path.join(folder, "..", "outside.txt"), "");
    assert.deepEqual(
      [await opened("src/export.js#L3"), await opened("../outside.txt"), await opened("command:taskState.open")],
      [["export.js"], [], []],
    );
  },
};

exports.run = async () => {
  await extension.activate();
  const results = [];
  for (const [name, body] of Object.entries(TESTS))
    results.push({
      name,
      error: await body().then(
        () => undefined,
        (error) => error.stack,
      ),
    });
  fs.writeFileSync(`${process.env.HOST_REPORT}.part`, JSON.stringify(results));
  fs.renameSync(`${process.env.HOST_REPORT}.part`, process.env.HOST_REPORT);
};
