import { inject, onTestFinished } from "vitest";
import { Editor, launchBrowser } from "./editor.mjs";

/** The shared editor's state folder, so that the CLI and the panel see the same decisions. */
export const { env } = inject("editor");

/**
 * All tests load their windows in one tab, which keeps the workbench's compiled code and so halves the cost of each.
 * The browser ends with this process.
 */
const browser = await launchBrowser();
let tab;

/** What the window showed, for a CI log that keeps no screenshot. */
async function describe(editor) {
  const panel = await editor.panel
    .locator("main")
    .innerText({ timeout: 1000 })
    .catch(() => "(none)");
  return `Side bar: ${await editor.text(".part.sidebar")}\nPanel: ${panel.slice(0, 1500)}`.replace(/\n+/g, " | ");
}

/** Opens a folder for the length of a test. A failure leaves a screenshot in test-results. */
export async function openEditor(location, { url = inject("editor").url, ...options } = {}) {
  if (!tab || tab.isClosed()) tab = await browser.newPage();
  const editor = new Editor(tab);
  onTestFinished(async ({ task }) => {
    if (task.result?.state === "fail") {
      console.error(await describe(editor));
      await editor.page.screenshot({ path: `test-results/failed-${task.name.replace(/\W+/g, "-").slice(0, 60)}.png` });
    }
    // Any page of the same server closes the window and keeps the tab's process.
    await tab.goto(`${inject("editor").url}/healthz`).catch(() => tab.close());
  });
  return Editor.open(tab, url, location, options);
}
