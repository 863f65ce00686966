// node:test names every test by itself, except with its dot reporter, where a skipped test looks like a pass.
import fs from "node:fs";
import path from "node:path";
import { isSimple } from "../../judge/results/runners/reader";

/** The variables that add a JUnit reporter to a check which is one `node --test --test-reporter=dot`. */
export function nodeDotsEnvironment(command: string, scratch: string, env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const own = env.NODE_OPTIONS ?? "";
  // Reporters and destinations pair up in order, so the command's own have to be known exactly.
  const reporters = `${command} ${own}`.match(/--test-reporter\S*(?: dot\b)?/g)?.join() ?? "";
  const isDirect = /^node (?:.* )?--test(?: |$)/.test(command) && isSimple(command);
  if (!isDirect || !/^--test-reporter[= ]dot$/.test(reporters) || own.includes("--test-reporter")) return {};
  // Each test file takes the options out again, so that what it starts does not inherit them.
  const restore = path.join(scratch, "restore.cjs");
  fs.writeFileSync(
    restore,
    own ? `process.env.NODE_OPTIONS = ${JSON.stringify(own)};` : "delete process.env.NODE_OPTIONS;",
  );
  const added = [
    `--require=${JSON.stringify(restore)}`,
    "--test-reporter=junit",
    `--test-reporter-destination=${JSON.stringify(path.join(scratch, "node.xml"))}`,
    "--test-reporter-destination=stdout",
  ];
  return { NODE_OPTIONS: [own, ...added].join(" ").trim() };
}
