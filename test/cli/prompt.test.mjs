import { expect, test } from "vitest";
import { LAMP, repository, TASK, task } from "../support/project.mjs";

const many = (length, line) => Array.from({ length }, (_, index) => line(index + 1));

test("the goal comes first, the next step last, and a claim is not a result", () => {
  const project = repository({
    ...LAMP,
    [TASK]: task([["It is on", "node check.js"], "It looks warm", "It is safe"], "\n## Next step\nCheck the flex.\n"),
  }).approve();
  project.write({ "shade.txt": "a\nb\n" }).ok("run");
  project.ok("tick", "2");
  const prompt = project.ok("resume");
  expect(prompt).toMatch(/^# Goal \(approved\)\nThe lamp is on\.\n/);
  expect(prompt).toMatch(/1\. \[passed\] It is on\n.*\n2\. \[ticked, not proven\] It looks warm\n3\. \[not ticked\]/);
  expect(prompt).toMatch(
    /- \?\? shade\.txt[^]*- A shade\.txt \(\+2 -0\)[^]*`node check\.js` exited 0[^]*Restate the goal[^]*Read the diff[^]*one change[^]*exact result/,
  );
  expect(prompt).toMatch(/## Next step\nCheck the flex\.\n$/);
});

test("the description is quoted, and a long one points at the file", () => {
  const described = (text) => repository({ ...LAMP, [TASK]: task(["It is on"], `\n## Description\n${text}\n`) });
  expect(described("It flickers at night.").ok("resume")).toContain("## Description\n> It flickers at night.\n\n");
  const prompt = described("It flickers. ".repeat(2000)).ok("resume");
  expect(prompt).toContain(`Read the rest of it in ${TASK}.`);
  expect(prompt).toContain("It is on");
  expect(Buffer.byteLength(prompt)).toBeLessThanOrEqual(8000);
});

test("a task that is done asks for a report and no edit", () => {
  const project = repository(LAMP).approve();
  project.ok("run");
  expect(project.ok("resume")).toMatch(/\nDone\.[^]*Make no edit[^]*Report to the user, and stop\.\n$/);
});

test("old detail shrinks to fit 8,000 bytes, and what was left out is named", () => {
  const attempts = many(200, (n) => `- Tried ${n} ${"é".repeat(300)}`).join("\n");
  const project = repository({
    ...LAMP,
    [TASK]: task(
      many(20, (n) => `Part ${n}`),
      `\n## Failed attempts\n${attempts}\n`,
    ),
  });
  const prompt = project.write(Object.fromEntries(many(300, (n) => [`file-${n}.txt`, ""]))).ok("resume");
  expect(Buffer.byteLength(prompt)).toBeLessThanOrEqual(8000);
  expect(prompt).toMatch(/20\. \[not ticked\] Part 20[^]*more files left out[^]*Tried 200 [^]*older attempts left out/);
});

test("a contract too long to fit is never cut silently", () => {
  const prompt = repository({
    [TASK]: task(
      many(900, (n) => `Part ${n} 很长`),
      `\n## Next step\n${"步".repeat(9000)}\n`,
    ).replace("The lamp is on.", "灯".repeat(9000)),
  }).ok("resume");
  expect(Buffer.byteLength(prompt)).toBeLessThanOrEqual(8000);
  expect(prompt).toMatch(/^# Goal\n灯+…[^]*Read the whole task in TASK_STATE\.md[^]*## Next step\n步+…\n$/);
  expect(prompt).not.toContain("Part 1 ");
});

test("a failure that two checks share is shown once, with paths from the project's folder", () => {
  const project = repository({
    "check.js": 'console.log("Error: no bulb in", __filename);\nprocess.exit(1);\n',
    [TASK]: task([["It is on", "node check.js"]], "\n## Verification\n- `node check.js --all`\n"),
  }).approve();
  project.cli("run");
  expect(project.ok("resume").match(/no bulb.*/g)).toEqual(["no bulb in check.js"]);
});
