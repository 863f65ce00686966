import fs from "node:fs";
import path from "node:path";
import { beforeEach, inject, onTestFinished } from "vitest";
import { Editor } from "./editor.mjs";
import { launchBrowser } from "./panel.mjs";
import { Project } from "./project.mjs";

/** The shared editor's state folder, so that the CLI and the panel see the same decisions. */
export const { env } = inject("editor");

/**
 * All windows load in one tab, which keeps the workbench's compiled code and so halves the cost of each. The browser
 * ends with this process.
 */
const browser = await launchBrowser();
let tab;

const newFolder = () => fs.mkdtempSync(path.join(inject("editor").scratch, "project-"));

/** The window that tests share, since loading one takes longer than most of them. It is loaded on first use. */
let shared = { folder: newFolder() };

async function closeWindow() {
  shared = { folder: newFolder() };
  // Any page of the same server closes the window and keeps the tab's process.
  await tab?.goto(`${inject("editor").url}/healthz`).catch(() => tab.close());
}

async function loadEditor(location, { url = inject("editor").url, ...options } = {}) {
  if (!tab || tab.isClosed()) tab = await browser.newPage();
  return Editor.open(tab, url, location, options);
}

/** Leaves a screenshot, and says what the window showed, for a CI log that keeps none. */
async function describeFailure({ name }) {
  if (!tab || tab.isClosed()) return;
  const editor = new Editor(tab);
  const panel = await editor.panel
    .locator("main")
    .innerText({ timeout: 1000 })
    .catch(() => "(none)");
  const shown = `Side bar: ${await editor.text(".part.sidebar")}\nPanel: ${panel.slice(0, 1500)}`;
  console.error(shown.replace(/\n+/g, " | "));
  await tab.screenshot({ path: `test-results/failed-${name.replace(/\W+/g, "-").slice(0, 60)}.png` });
}

/** A window for the length of one test. */
export async function ownWindow(location, options) {
  onTestFinished(async ({ task }) => {
    if (task.result?.state === "fail") await describeFailure(task);
    await closeWindow();
  });
  await closeWindow();
  return loadEditor(location, options);
}

function empty(folder) {
  for (const name of fs.existsSync(folder) ? fs.readdirSync(folder) : [])
    fs.rmSync(path.join(folder, name), { recursive: true, force: true, maxRetries: 5 });
}

/**
 * For the tests that follow. Each finds the shared window's folder and the state folder empty. After a failure the next
 * test gets a new window, and with `isNew` each does.
 */
export function sharedWindow({ isNew = false } = {}) {
  beforeEach(async () => {
    onTestFinished(async ({ task }) => {
      if (task.result?.state !== "fail") return;
      await describeFailure(task);
      await closeWindow();
    });
    if (isNew) await closeWindow();
    const { folder, editor } = shared;
    empty(folder);
    if (editor) {
      await editor.tidyUp();
      // While the extension still shows a task, it may write its second copy of it, or report its results, again.
      await editor.page.locator(".sidebar .welcome-view").getByRole("button", { name: "New Task" }).waitFor();
      await editor.tidyUp();
    }
    empty(env.TASKSTATE_HOME);
  });

  return {
    /** Moves a project into the window's folder. An approval belongs to a path, so it comes after this. */
    place({ dir }) {
      const isTask = (name) => Number(name.endsWith(".md"));
      for (const name of fs.readdirSync(dir).sort((one, other) => isTask(one) - isTask(other)))
        fs.renameSync(path.join(dir, name), path.join(shared.folder, name));
      fs.rmdirSync(dir);
      return new Project(shared.folder, env);
    },
    openEditor: async () => (shared.editor ??= await loadEditor(shared.folder)),
  };
}
