import { chromium } from "playwright-core";
import { ensureChromium } from "../../scripts/lib/setup.mjs";

export const TEST_SETTINGS = {
  // Puts the terminal's text in the DOM.
  "terminal.integrated.gpuAcceleration": "off",
  "files.autoSave": "off",
  "files.hotExit": "off",
  "editor.minimap.enabled": false,
  "git.openRepositoryInParentFolders": "never",
  // The full language server is slow to start, and downloads typings.
  "js/ts.tsserver.useSyntaxServer": "always",
  "workbench.colorTheme": "Dark Modern",
};

/** A browser that can reach nothing but the editor's own server. It has a profile, so that it caches the workbench. */
export async function launchBrowser() {
  const browser = await chromium.launchPersistentContext("", {
    executablePath: await ensureChromium(),
    args: [
      "--disable-gpu",
      "--disable-quic",
      "--disable-background-networking",
      "--disable-component-update",
      "--no-proxy-server",
      "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ],
    viewport: { width: 1280, height: 860 },
    permissions: ["clipboard-read", "clipboard-write"],
    reducedMotion: "reduce",
  });
  browser.setDefaultTimeout(45_000);
  return browser;
}

/** Loads a window that remembers nothing of earlier ones, such as their layout or an extension's stored state. */
export async function loadWindow(page, url) {
  const devTools = await page.context().newCDPSession(page);
  const storageTypes = "local_storage,indexeddb";
  await devTools.send("Storage.clearDataForOrigin", { origin: new URL(url).origin, storageTypes });
  await devTools.detach();
  await page.goto(url);
}

/** The real editor, driven as a user would. */
export class Editor {
  constructor(page) {
    this.page = page;
    this.panel = page.frameLocator("iframe.webview").frameLocator("#active-frame");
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

  get viewIcon() {
    return this.page.locator('.activitybar [aria-label^="Task State"]').first();
  }

  /** The Testing icon comes late and takes our icon's place. It may get the click, or cover a row with its tooltip. */
  async showView() {
    await this.viewIcon.click();
    const chosen = this.page.locator(".activitybar .action-item.checked .action-label").first();
    if (!(await chosen.getAttribute("aria-label")).startsWith("Task State")) await this.viewIcon.click();
    await this.page.mouse.move(900, 20);
  }

  close() {
    return this.page.close();
  }

  async frame() {
    return (await this.panel.locator("main").elementHandle()).ownerFrame();
  }

  async palette(text) {
    // Keys pressed inside a webview or terminal may not reach the workbench.
    await this.page.locator(".statusbar").focus();
    await this.page.keyboard.press("F1");
    await this.page.locator(".quick-input-widget input[type=text]").fill(`>${text}`);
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
    await this.palette("");
    await this.page.locator(".quick-input-widget input[type=text]").fill(name);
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

  /** Answers a modal dialog, and returns what it said. */
  async dialog(button) {
    const box = this.page.locator(".monaco-dialog-box");
    const text = await box.innerText();
    await box.getByRole("button", { name: button, exact: true }).click();
    return text;
  }

  /** Presses Tab from the panel's first control until the one with this name has the focus. */
  async tabTo(name) {
    const frame = await this.frame();
    const focused = () =>
      frame.evaluate(() => (document.activeElement.ariaLabel ?? document.activeElement.textContent).trim());
    await this.panel.locator("button").first().focus();
    for (let presses = 0; (await focused()) !== name; presses++) {
      if (presses > 60) throw new Error(`Tab never reaches "${name}".`);
      await this.page.keyboard.press("Tab");
    }
  }

  button(name, within = this.panel) {
    return within.getByRole("button", { name, exact: true });
  }

  field(name) {
    return this.panel.getByRole("textbox", { name, exact: true });
  }

  /** Clicks one of the buttons that a row shows on hover. */
  async rowButton(text, name) {
    await this.row(text).hover({ position: { x: 50, y: 8 } });
    await this.button(name, this.row(text)).click();
  }

  /** Waits for the panel's headline. */
  headline(text) {
    return this.sees(text, this.panel.locator(".verdict"));
  }

  row(text) {
    return this.panel.locator(".row", { hasText: text }).first();
  }

  section(title) {
    return this.panel.locator(`[data-section="${title}"]`);
  }

  box(text) {
    return this.row(text).locator("vscode-checkbox");
  }

  /** Waits until the panel shows a text. */
  sees(text, within = this.panel) {
    return within.getByText(text).filter({ visible: true }).first().waitFor();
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
