import { chromium } from "playwright-core";
import { ensureChromium } from "../../scripts/lib/setup.mjs";

/** A browser that can reach nothing but this machine's own servers. It has a profile, so that it caches the workbench. */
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

/** The panel, driven as a user would. `panel` is the page or the frame that holds it. */
export class Panel {
  constructor(page, panel = page) {
    Object.assign(this, { page, panel });
  }

  async frame() {
    return (await this.panel.locator("main").elementHandle()).ownerFrame();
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

  /** Unfolds a row, and clicks one of its links. */
  async rowLink(text, name) {
    const details = this.button("Details", this.row(text));
    if ((await details.getAttribute("aria-expanded")) === "false") await this.rowButton(text, "Details");
    await this.button(name, this.row(text)).click();
  }

  /** Chooses from under the main button's arrow. */
  async more(name) {
    await this.button("More Actions...").click();
    await this.panel.getByRole("menuitem", { name }).click();
  }

  /** Starts the first item of a section that is not on show. */
  async add(name) {
    await this.button("Add...").click();
    await this.button(name).click();
  }

  async unfold(title) {
    const head = this.section(title).locator(".twistie");
    if ((await head.getAttribute("aria-expanded")) === "false") await head.click();
    return this.section(title);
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
}
