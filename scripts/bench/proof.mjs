// A proven run beside the check alone, and beside the script that one would write instead.
import { repository, TASK } from "../../test/support/project.mjs";
import { scriptedAgent } from "../../test/support/scripted-agent.mjs";
import { provenTask, testFile } from "../../test/support/shop.mjs";
import { ms, race, report } from "./measure.mjs";

const CHECK = "node --test --test-concurrency=1";
const SLOW = "Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1000)";
const MOST = 1.5;

const slowFile = (number, more = {}) => [
  `test/part-${number}.test.js`,
  testFile({ [`part ${number}`]: SLOW, ...more }),
];

/** A suite of 20 files that take a second each, and a change that adds a test to two of them. */
function changed(code, holds) {
  const project = repository({
    "src/shop.js": "exports.total = (a, b) => a - b;\n",
    ...Object.fromEntries(Array.from({ length: 20 }, (_, number) => slowFile(number))),
    [TASK]: provenTask([["It works", CHECK]]),
  }).approve();
  const tests = [3, 12].map((number) => slowFile(number, { [`case ${number}`]: holds }));
  return project.write({ "src/shop.js": code, ...Object.fromEntries(tests) });
}

const fix = () => changed("exports.total = (a, b) => a + b;\n", "shop.total(2, 3) === 5");
const feature = () => changed("exports.total = (a, b) => a - b;\nexports.tax = (n) => n / 5;\n", "shop.tax(10) === 2");

const timed = (make, work) => () => {
  const project = make();
  const start = performance.now();
  work(project);
  return performance.now() - start;
};

function prove(project) {
  if (!project.inOwnProcess({}, "run").out.includes("Ready for review (1 of 1 proven"))
    throw new Error("It was not proven.");
}

function proven() {
  const project = fix();
  prove(project);
  return project;
}

/** The agent takes no time, and its test is as slow as the others. */
function dispute(project) {
  const [, text] = slowFile("second", { "it is disputed": "shop.total(1, 1) === 3" });
  const agent = scriptedAgent(`cat > test/second.test.js <<'END'\n${text}END\n`);
  if (project.inOwnProcess({}, "second-opinion", "--command", agent.command, "--yes").code !== 1)
    throw new Error("It was not disputed.");
}

const [alone, reverting, opinion, ...ours] = await race(
  3,
  timed(fix, (project) => project.shell(CHECK)),
  timed(fix, (project) => project.shell(`${CHECK} && git stash -q -- src && ! ${CHECK} && git stash pop -q`)),
  timed(proven, dispute),
  timed(fix, prove),
  timed(feature, prove),
);
const times = (time) => `${ms(time)} (${(time / alone).toFixed(2)}×)`;
for (const [index, work] of ["a fix", "a new function"].entries())
  report(
    `A proven \`run\` of ${work}, 2 of 20 slow test files changed`,
    times(ours[index]),
    `${ms(alone)}, the check alone; ${times(reverting)} for a script that reverts and reruns`,
    `at most ${MOST}×`,
    ours[index] / alone <= MOST,
  );
report(
  "A second opinion that disputes that fix, without its agent",
  ms(opinion),
  `${ms(ours[0] - alone)}, what the proof adds to the check`,
  "at most that",
  opinion <= ours[0] - alone,
);
