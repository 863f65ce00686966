import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { fileURLToPath } from "node:url";
import { LAMP, repository, TASK, task } from "../../test/support/project.mjs";
import { SHAPES } from "./diff-growth.mjs";
import { approve, criteria, race, reportRatio, TaskService } from "./measure.mjs";

/** A new service each time, so that nothing is remembered. */
const judging = (project) => async () => void (await new TaskService(project.path(TASK)).snapshot());

async function reportGrowth(work, make) {
  const [large, small] = [await make(10), await make(1)];
  reportRatio(work, await race(7, judging(large), judging(small)), "a tenth of it", 12);
}

const yaml = (length) =>
  `task_id: big\nacceptance:\n${criteria(length)
    .map(([text, check]) => `  - text: ${text}\n    check: ${check}\n`)
    .join("")}`;
for (const [syntax, write] of Object.entries({ Markdown: (length) => task(criteria(length)), YAML: yaml })) {
  await reportGrowth(`10,000 criteria, ${syntax}`, async (scale) => {
    const project = repository({ [TASK]: write(1000 * scale) });
    await approve(project);
    return project;
  });
}

const notes = (count) =>
  Array.from(
    { length: count },
    (_, day) => `\n## Day ${day}\n${"We tried **one** more thing, and `wrote` down what came of it.\n".repeat(16)}`,
  ).join("");
await reportGrowth("A file of 8 MB", (scale) => repository({ [TASK]: task(criteria(5), notes(780 * scale)) }));

await reportGrowth("100,000 recorded runs", async (scale) => {
  const project = repository({ ...LAMP, "lamp.txt": "off" });
  const [run] = await (await approve(project)).checks.run(["node check.js"]);
  const lines = Array.from(
    { length: 10_000 * scale },
    (_, id) =>
      `${JSON.stringify({ v: 2, ...run, id: id + 2, fingerprint: `f${id}`, outcome: id % 3 ? "passed" : "failed" })}\n`,
  );
  fs.appendFileSync(
    project.path(`.taskstate/history/${fs.readdirSync(project.path(".taskstate/history"))[0]}`),
    lines.join(""),
  );
  return project;
});

/** With proof, each criterion has a line of its own in the record. */
const finishing = (length) => async () => {
  const boxes = Array.from({ length }, (_, index) => [`Part ${index + 1} works as it should`, "node check.js"]);
  const text = task(boxes);
  const project = repository({ ...LAMP, "lamp.txt": "off", [TASK]: text });
  const service = await approve(project);
  project.write({ "lamp.txt": "on" });
  await service.proving.run(["node check.js"]);
  const start = performance.now();
  await service.ending.finish([]);
  return performance.now() - start;
};
reportRatio("Finishing with 300 criteria", await race(3, finishing(300), finishing(30)), "with 30", 12);

const reviewer = fileURLToPath(new URL("diff-growth.mjs", import.meta.url));
for (const shape of Object.keys(SHAPES)) {
  const review = (scale) => () => JSON.parse(execFileSync(process.execPath, [reviewer, shape, scale])).time;
  reportRatio(`${shape}, CPU time`, await race(3, review("10"), review("1")), "a tenth of it", 12);
}
