import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Editor, TEST_SETTINGS } from "../../test/support/editor.mjs";
import { launchBrowser } from "../../test/support/panel.mjs";
import { repository, scratchFolder, TASK, task } from "../../test/support/project.mjs";
import { startCodeServer } from "../lib/code-server.mjs";
import { packageFolder, vsixFile } from "../lib/vsix.mjs";
import { approve, criteria, race, reportRatio } from "./measure.mjs";

// The pauses here let the editor go quiet between samples.
const browser = await launchBrowser();
const reference = packageFolder(
  path.join(import.meta.dirname, "reference"),
  path.join(scratchFolder(), "reference.vsix"),
);
const serve = (vsix) => startCodeServer({ scratch: scratchFolder(), vsix: [vsix], settings: TEST_SETTINGS });

async function open(server) {
  const project = repository({ [TASK]: task(criteria(50)) });
  const service = await approve(project);
  await service.checks.run(service.checks.commandsFor());
  const editor = await Editor.open(await browser.newPage(), server.url, project.dir);
  const frame = await editor.frame();
  await sleep(10_000);
  return { project, frame };
}

/** Runs in the window, so that no round trip of the driver is counted. It ends with the first frame that has the text. */
function timeOpening(text) {
  const inside = (page, selector) => page?.querySelector(selector)?.contentDocument;
  const shows = () =>
    inside(inside(document, "iframe.webview"), "#active-frame")?.querySelector("main")?.textContent.includes(text);
  window.opened = new Promise((resolve) => {
    const look = (start) => {
      if (shows()) window.scheduler.postTask(() => resolve(performance.now() - start), { priority: "user-blocking" });
      else requestAnimationFrame(() => look(start));
    };
    window.addEventListener("click", ({ timeStamp }) => look(timeStamp), { capture: true, once: true });
  });
}

/** From the click on its icon, in a new window that has settled. */
const opening = (server) => async () => {
  const project = repository({ [TASK]: task(criteria(50)) });
  await approve(project);
  const editor = await Editor.open(await browser.newPage(), server.url, project.dir, { view: false });
  await editor.viewIcon.waitFor();
  await sleep(12_000);
  await editor.page.evaluate(timeOpening, "The lamp is on.");
  await editor.viewIcon.click();
  const time = await editor.page.evaluate(() => window.opened);
  await editor.close();
  return time;
};

/** From a write on disk until its text is in the panel's DOM. */
const writing =
  ({ project, frame }) =>
  async (round) => {
    await sleep(500);
    const mark = `Step number ${round}.`;
    await frame.evaluate((text) => {
      window.seen = new Promise((resolve) =>
        new MutationObserver(
          (_, observer) => document.body.textContent.includes(text) && (observer.disconnect(), resolve(Date.now())),
        ).observe(document.body, { subtree: true, childList: true, characterData: true }),
      );
    }, mark);
    const text = project.read().replace(/(?:\n## Next step\n.*\n)?$/, `\n## Next step\n${mark}\n`);
    const start = Date.now();
    project.write({ [TASK]: text });
    return (
      (await frame.evaluate(() =>
        Promise.race([window.seen, new Promise((_, reject) => setTimeout(reject, 20_000, "Never shown"))]),
      )) - start
    );
  };

const [server, floor] = [await serve(vsixFile), await serve(reference)];
reportRatio(
  "Opening the view until the task shows",
  await race(5, opening(server), opening(floor)),
  "the reference extension",
  3,
);
const [ours, theirs] = [await open(server), await open(floor)];
const written = await race(21, writing(ours), writing(theirs));
reportRatio("Write on disk to panel, 50 criteria", written, "the reference extension", 1.3);

await browser.close();
await Promise.all([server.stop(), floor.stop()]);
