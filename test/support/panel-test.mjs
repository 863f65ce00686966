// The built panel in plain Chromium, linked to the extension's own session on a real project.
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { afterAll, expect, onTestFinished } from "vitest";
import { ensureCodeServer, root } from "../../scripts/lib/setup.mjs";
import { loadSource } from "../../scripts/lib/source.mjs";
import { launchBrowser, Panel } from "./panel.mjs";
import { scratchFolder } from "./project.mjs";

const { Session, Typed, linkPage, pageFor, showApproval } = await loadSource(
  ...["session/session", "session/typed", "panel/page", "panel/approval"].map((file) => `src/hosts/vscode/${file}.ts`),
);

/** By `npm run record:themes`. */
export const THEMES = JSON.parse(fs.readFileSync(path.join(root, "test/fixtures/themes.json"), "utf8"));

/** The styles that the editor puts at the top of every webview. */
async function editorStyles() {
  const host = "../share/code-server/lib/vscode/out/vs/workbench/contrib/webview/browser/pre/index.html";
  const page = fs.readFileSync(path.join(await ensureCodeServer(), host), "utf8");
  return /defaultStyles\.textContent = `([^`]+)`/.exec(page)[1];
}

const dist = path.join(root, "dist");
const styles = await editorStyles();
const server = http.createServer(({ url }, response) => {
  if (url === "/codicon.ttf") return response.end(fs.readFileSync(path.join(dist, url)));
  const page = pageFor(dist, { font: "/codicon.ttf", cspSource: "'self'" });
  response.setHeader("Content-Type", "text/html");
  response.end(page.replace("<head>", () => `<head><style>${styles}</style>`));
});
await once(server.listen(0, "127.0.0.1"), "listening");

const browser = await launchBrowser();
await browser.addInitScript(() => {
  window.acquireVsCodeApi = () => ({
    postMessage: (message) => window.toExtension(JSON.stringify(message)),
    getState: () => JSON.parse(sessionStorage.state ?? "null"),
    setState: (state) => (sessionStorage.state = JSON.stringify(state)),
  });
});
afterAll(async () => {
  await browser.close();
  server.close();
});

/** There is no editor here. Its commands and messages are only noted, and nothing watches the files: call `refresh`. */
export class PanelPage extends Panel {
  /** Each as its id and its arguments. */
  commands = [];
  /** Each has a `message`, its `buttons`, and a function to `choose` one. */
  warnings = [];
  /** The errors that were shown. A test takes out those that it expects. */
  errors = [];
  /** What should never happen: errors in the page, breaches of its policy, and messages outside the protocol. */
  faults = [];

  static async open(project) {
    const panel = new PanelPage(await browser.newPage());
    await panel.start(project);
    return panel;
  }

  windowOn({ dir }) {
    const fault = (problem) => this.faults.push(problem);
    return {
      log: { debug() {}, info() {}, warn: fault, error: (error) => error instanceof Error && fault(error) },
      folders: () => [dir],
      folderHolding: () => dir,
      isTrusted: () => true,
      includedGlobs: () => [],
      unsavedBuffer: () => undefined,
      saveProject: async () => {},
      execute: async (id, ...args) => this.commands.push([id, ...args.filter((each) => each !== undefined)]),
      warn: (message, buttons) => new Promise((choose) => this.warnings.push({ message, buttons, choose })),
      showError: (message) => this.errors.push(message),
      tellOfCopy() {},
    };
  }

  async start(project) {
    const { page } = this;
    this.session = new Session(this.windowOn(project), new Typed(scratchFolder(), console));
    await this.session.catalog.search();
    await this.session.refresh();
    // As in the editor, messages keep their order, and one to a page that is not there is lost.
    const deliver = (json) => page.evaluate((text) => window.postMessage(JSON.parse(text)), json).catch(() => {});
    const link = linkPage(this.session, (message) => {
      const json = JSON.stringify(message);
      this.delivered = Promise.resolve(this.delivered).then(() => deliver(json));
    });
    await page.exposeFunction("toExtension", (json) => link.receive(JSON.parse(json)));
    page.on("pageerror", (error) => this.faults.push(error));
    page.on("console", (line) => line.type() === "error" && this.faults.push(line.text()));
    await page.setViewportSize({ width: 300, height: 780 });
    await this.load();
  }

  /** Also what the editor does when the view is hidden and shown again. */
  async load() {
    await this.page.goto(`http://127.0.0.1:${server.address().port}/`);
    await this.useTheme("Dark Modern");
  }

  useTheme(name) {
    return this.page.evaluate(async ({ body, variables }) => {
      document.documentElement.style.cssText = variables;
      for (const [name, value] of Object.entries(body)) document.body.setAttribute(name, value);
      // The toolkit takes a frame to follow.
      await new Promise(requestAnimationFrame);
    }, THEMES[name]);
  }

  /** Shows the project as it is now. */
  async refresh() {
    await this.session.codeChanged();
    await this.delivered;
  }

  /** Waits until the panel has asked for this command, and no other, since the last call. */
  async asked(name, ...args) {
    await expect.poll(() => this.commands).toEqual([[`taskState.${name}`, ...args]]);
    this.commands = [];
  }

  showReview() {
    this.session.update({ screen: { name: "review", workKey: this.session.state.snapshot.workKey } });
  }

  async showApproval(options) {
    await showApproval(this.session, options);
    this.commands = [];
  }

  showNewTask(folder, suggestions = []) {
    this.session.update({ screen: { name: "form", folder, suggestions, plans: [] } });
  }

  picture(name) {
    return this.page.screenshot({ path: `test-results/look/${name}.png` });
  }

  async close() {
    this.session.dispose();
    await this.page.close();
    expect([...this.faults, ...this.errors]).toEqual([]);
  }
}

/** Opens the panel for the length of a test. A failure leaves a screenshot in test-results. */
export async function openPanel(project) {
  const panel = await PanelPage.open(project);
  onTestFinished(async ({ task }) => {
    if (task.result?.state === "fail") {
      console.error((await panel.page.locator("body").innerText()).slice(0, 1500).replace(/\n+/g, " | "));
      await panel.page.screenshot({ path: `test-results/failed-${task.name.replace(/\W+/g, "-").slice(0, 60)}.png` });
    }
    await panel.close();
  });
  return panel;
}
