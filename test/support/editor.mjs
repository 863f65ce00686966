import { Panel } from "./panel.mjs";

export const TEST_SETTINGS = {
  // Puts the terminal's text in the DOM.
  "terminal.integrated.gpuAcceleration": "off",
  "files.autoSave": "off",
  "files.hotExit": "off",
  "editor.minimap.enabled": false,
  "editor.cursorBlinking": "solid",
  "git.enabled": false,
  // The full language server is slow to start, and downloads typings.
  "js/ts.tsserver.useSyntaxServer": "always",
  "workbench.colorTheme": "Dark Modern",
};

/** Puts a window back as it opened. The last command opens the quick input, which shows that the others are over. */
export const TIDY_UP = {
  key: "F6",
  command: "runCommands",
  args: {
    commands: [
      "workbench.action.terminal.killAll",
      "workbench.action.closeAllEditors",
      "workbench.action.resetViewLocations",
      "workbench.action.closePanel",
      "workbench.action.closeAuxiliaryBar",
      "testing.clearTestResults",
      "notifications.clearAll",
      "workbench.view.extension.taskState",
      "workbench.action.gotoLine",
    ],
  },
};

/** Loads a window that remembers nothing of earlier ones, such as their layout or an extension's stored state. */
export async function loadWindow(page, url) {
  const devTools = await page.context().newCDPSession(page);
  const storageTypes = "local_storage,indexeddb";
  await devTools.send("Storage.clearDataForOrigin", { origin: new URL(url).origin, storageTypes });
  await devTools.detach();
  await page.goto(url);
}

/** The real editor, driven as a user would. */
export class Editor extends Panel {
  constructor(page) {
    super(page, page.frameLocator("iframe.webview").frameLocator("#active-frame"));
  }

  static async open(page, url, location, { view = true } = {}) {
    const kind = location.endsWith(".code-workspace") ? "workspace" : "folder";
    await loadWindow(page, `${url}/?${kind}=${encodeURIComponent(location)}`);
    const editor = new Editor(page);
    if (kind === "workspace") await editor.awaitFolders();
    if (view) await editor.showView();
    return editor;
  }

  /** About one time in fifteen, code-server opens a workspace file with none of its folders, until it is reloaded. */
  async awaitFolders() {
    for (let tries = 0; ; tries++) {
      try {
        return await this.page.locator(".explorer-folders-view .monaco-list-row").first().waitFor({ timeout: 15_000 });
      } catch (error) {
        if (tries > 3) throw error;
        await this.page.reload();
      }
    }
  }

  /** The whole item, since a badge covers its label. */
  activityIcon(name) {
    return this.page.locator(`.activitybar .action-item:has(.action-label[aria-label^="${name}"])`);
  }

  get viewIcon() {
    return this.activityIcon("Task State");
  }

  /** The Testing icon comes late and takes our icon's place. It may get the click, or cover a row with its tooltip. */
  async showView() {
    await this.viewIcon.click();
    const chosen = this.page.locator(".activitybar .action-item.checked .action-label").first();
    if (!(await chosen.getAttribute("aria-label")).startsWith("Task State")) await this.viewIcon.click();
    await this.page.mouse.move(900, 20);
  }

  async tidyUp() {
    await this.quickInput(TIDY_UP.key, ":");
    await this.page.keyboard.press("Escape");
    await this.page.mouse.move(900, 20);
  }

  close() {
    return this.page.close();
  }

  async reload() {
    await Promise.all([this.page.waitForEvent("load"), this.command("Reload Window")]);
  }

  /** Presses a key that opens the quick input, and types there. A view that comes or goes meanwhile closes it again. */
  async quickInput(key, text) {
    for (let tries = 0; ; tries++) {
      // Keys pressed inside a webview or terminal may not reach the workbench.
      await this.page.locator(".statusbar").focus();
      await this.page.keyboard.press(key);
      try {
        return await this.page.locator(".quick-input-widget input[type=text]").fill(text, { timeout: 10_000 });
      } catch (error) {
        if (tries > 3) throw error;
      }
    }
  }

  palette(text) {
    return this.quickInput("F1", `>${text}`);
  }

  /** Runs a command once the palette offers it. */
  async command(title) {
    const row = this.page.locator(".quick-input-list .monaco-list-row").filter({
      has: this.page.locator(".label-name", { hasText: new RegExp(`^(?:[\\w ]+: )?${title}(?:\\.\\.\\.)?$`) }),
    });
    for (let tries = 0; ; tries++) {
      await this.palette(title);
      try {
        return await row.first().click({ timeout: 2500 });
      } catch (error) {
        if (tries > 10) throw error;
        await this.page.keyboard.press("Escape");
      }
    }
  }

  /** Opens a file by its name, and leaves the cursor in it. */
  async openFile(name) {
    await this.quickInput("F1", name);
    await this.pick(name);
    await this.page.locator(`.monaco-editor.focused[data-uri$="/${name}"]`).waitFor();
  }

  async type(title, text) {
    const heading = this.page.locator(".quick-input-title", { hasText: title });
    await heading.waitFor();
    const input = this.page.locator(".quick-input-widget input[type=text]");
    if (text !== undefined) await input.fill(text);
    await input.press("Enter");
    // The extension validates the text first, and opening the palette meanwhile would cancel it.
    await heading.waitFor({ state: "hidden" });
  }

  pick(text) {
    return this.page.locator(".quick-input-list .monaco-list-row", { hasText: text }).first().click();
  }

  /** Gives the approval that is on show, and returns what it said. */
  async approve(button = "Approve and Run") {
    await this.button(button).waitFor();
    const text = await this.panel.locator("main").innerText();
    await this.button(button).click();
    return text;
  }

  /** Comments on the changed line of the diff that has this code, by the + beside it. */
  async commentOn(code, text) {
    const side = this.page.locator(".multiDiffEntry .editor.modified", { hasText: code }).first();
    const line = side.locator(".view-lines:not(.line-delete) > .view-line", { hasText: code }).first();
    await line.hover({ position: { x: 5, y: 5 } });
    await side.locator(".comment-range-glyph.line-hover").click();
    await this.page.locator(".comment-form .monaco-editor.focused").waitFor();
    await this.page.keyboard.insertText(text);
    await this.page.locator(".review-widget .monaco-button", { hasText: "Add Comment" }).click();
  }

  async commentAction(name) {
    const comment = this.page.locator(".review-comment").filter({ visible: true }).first();
    await comment.hover();
    await this.button(name, comment).click();
  }

  /** Answers a modal dialog, and returns what it said. */
  async dialog(button) {
    const box = this.page.locator(".monaco-dialog-box");
    const text = await box.innerText();
    await box.getByRole("button", { name: button, exact: true }).click();
    return text;
  }

  async text(selector) {
    return (await this.page.locator(selector).allInnerTexts()).join("\n").replaceAll("\u00a0", " ");
  }

  terminal() {
    return this.text(".xterm-rows");
  }

  clipboard() {
    return this.page.evaluate(() => navigator.clipboard.readText());
  }

  activeTab() {
    return this.text(".tab.active");
  }

  async resizeSidebar(width) {
    const { x, width: now } = await this.page.locator(".part.sidebar").boundingBox();
    if (now === width) return;
    await this.page.mouse.move(x + now, 500);
    await this.page.mouse.down();
    await this.page.mouse.move(x + width, 500, { steps: 2 });
    await this.page.mouse.up();
  }
}
