import { afterAll, beforeAll, inject, onTestFinished } from "vitest";
import { Editor, launchBrowser } from "./editor.mjs";

/** The shared editor's state folder, so that the CLI and the panel see the same decisions. */
export const { env } = inject("editor");

let browser;
beforeAll(async () => void (browser = await launchBrowser(inject("editor").profile)));
afterAll(() => browser.close());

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
  const editor = await Editor.open(browser, url, location, options);
  onTestFinished(async ({ task }) => {
    if (task.result?.state === "fail") {
      console.error(await describe(editor));
      await editor.page.screenshot({ path: `test-results/failed-${task.name.replace(/\W+/g, "-").slice(0, 60)}.png` });
    }
    await editor.close();
  });
  return editor;
}
