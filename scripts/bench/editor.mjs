import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Editor, launchBrowser, TEST_SETTINGS } from "../../test/support/editor.mjs";
import { folder, Project, repository, scratchFolder, TASK, task } from "../../test/support/project.mjs";
import { startCodeServer } from "../lib/code-server.mjs";
import { packageFolder, vsixFile } from "../lib/vsix.mjs";
import { approve, criteria, median, ms, race, report, reportRatio } from "./measure.mjs";
import { benchWorktrees } from "./worktrees.mjs";

// The pauses here let the editor go quiet between samples, or are themselves the idle time under measurement.
const browser = await launchBrowser();
const helper = (name) =>
  packageFolder(path.join(import.meta.dirname, name), path.join(scratchFolder(), `${name}.vsix`));
const probeLog = folder({ log: "" });
const servers = new Project();
const serve = (...vsix) =>
  startCodeServer({
    scratch: fs.mkdtempSync(servers.path("server-")),
    vsix,
    settings: { ...TEST_SETTINGS, "git.enabled": false },
    env: { PROBE_LOG: probeLog.path("log") },
  });

async function open(server, length) {
  // The box of a check that passes is fixed, so the one that is clicked has no check.
  const project = repository({ [TASK]: task(["It looks right", ...criteria(length - 1)]) });
  const service = await approve(project);
  await service.checks.run(service.checks.commandsFor());
  const editor = await Editor.open(await browser.newPage(), server.url, project.dir);
  const frame = await editor.frame();
  await sleep(10_000);
  return { project, editor, frame };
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
    const text = project.read().replace(/(?<=Status: ).*/, mark);
    const start = Date.now();
    project.write({ [TASK]: text });
    return (
      (await frame.evaluate(() =>
        Promise.race([window.seen, new Promise((_, reject) => setTimeout(reject, 20_000, "Never shown"))]),
      )) - start
    );
  };

async function clicking({ project, frame }, rounds) {
  const samples = [];
  for (let round = 0; round < rounds; round++) {
    await sleep(1500);
    const written = new Promise((resolve, reject) => {
      setTimeout(reject, 30_000, new Error("The tick was never written.")).unref();
      const watcher = fs.watch(project.dir, (_, name) => name === TASK && (watcher.close(), resolve(Date.now())));
    });
    const { at, shown } = await frame.evaluate(async () => {
      const box = document.querySelector("vscode-checkbox");
      const [before, at] = [box.getAttribute("aria-checked"), Date.now()];
      box.click();
      await new Promise(requestAnimationFrame);
      return { at, shown: box.getAttribute("aria-checked") !== before };
    });
    samples.push({ shown, time: (await written) - at });
  }
  return { shown: samples.filter(({ shown }) => shown).length, time: median(samples.map(({ time }) => time)) };
}

const [server, floor] = [await serve(vsixFile), await serve(helper("reference"))];
reportRatio(
  "Opening the view until the task shows",
  await race(5, opening(server), opening(floor)),
  "the reference extension",
  1.3,
);
const [ours, theirs] = [await open(server, 50), await open(floor, 50)];
const [written, roundTrip] = await race(21, writing(ours), writing(theirs));
reportRatio("Write on disk to panel, 50 criteria", [written, roundTrip], "the reference extension", 1.3);
const ROUND_TRIP = "the reference's write to panel";
await theirs.editor.close();
await floor.stop();
const clicks = await clicking(ours, 9);
report("Click to box shown ticked", `next frame, ${clicks.shown} of 9`, "", "next frame", clicks.shown === 9);
reportRatio("Click to file written", [clicks.time, roundTrip], ROUND_TRIP, 1.1);
await ours.editor.button("Constraint").click();
const typed = await ours.frame.evaluate(async () => {
  const field = document.querySelector("textarea");
  let shown = 0;
  for (const letter of "Keep both") {
    const wanted = field.value + letter;
    const start = performance.now();
    document.execCommand("insertText", false, letter);
    await Promise.resolve();
    const isInTime = performance.now() - start < 16;
    await new Promise(requestAnimationFrame);
    shown += Number(isInTime && field.value === wanted);
  }
  return shown;
});
report("Key to letter shown", `next frame, ${typed} of 9`, "", "next frame", typed === 9);

await ours.editor.close();

const long = await open(server, 10_000);
await long.frame.evaluate(() => {
  window.longest = 0;
  let last = performance.now();
  const beat = (now) => {
    [window.longest, last] = [Math.max(window.longest, now - last), now];
    requestAnimationFrame(beat);
  };
  requestAnimationFrame(beat);
});
const [redraw] = await race(3, writing(long));
const longClicks = await clicking(long, 3);
const longest = await long.frame.evaluate(() => window.longest);
reportRatio(
  `The longest frame with 10,000 criteria, which redraw in ${ms(redraw)}`,
  [longest, roundTrip],
  ROUND_TRIP,
  2.2,
);
report(
  "Click to box shown ticked, 10,000 criteria",
  `next frame, ${longClicks.shown} of 3`,
  "",
  "next frame",
  longClicks.shown === 3,
);
await long.editor.close();
await server.stop();

const probed = await serve(vsixFile, helper("probe"));
const watched = await open(probed, 50);
const logged = (pattern) => probeLog.read("log").match(pattern)?.length ?? 0;
const [intervals, atRest] = [logged(/^setInterval/gm), logged(/\n/g)];
await sleep(20_000);
const idle = intervals + logged(/\n/g) - atRest;
report("Idle for 20 s", `${idle} timers or processes`, "", "none", idle === 0);

const before = logged(/ status /g);
watched.project.write(
  Object.fromEntries(
    Array.from({ length: 10_000 }, (_, index) => [`out/d${index % 100}/f${index}.txt`, String(index)]),
  ),
);
await watched.editor.sees("10000", watched.editor.section("Changes"));
await sleep(8000);
const refreshes = logged(/ status /g) - before;
// None at all would mean that the probe is blind.
report("A burst of 10,000 new files", `refreshes: ${refreshes}`, "", "a handful", refreshes > 0 && refreshes <= 8);
await watched.editor.close();

await benchWorktrees(browser, probed.url, probeLog);

await browser.close();
await probed.stop();
