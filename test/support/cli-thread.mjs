// Runs the built CLI in a thread of the test's process, which saves starting Node and lets the test wait without `await`.
import { createRequire } from "node:module";
import { PassThrough, Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { runAsWorker } from "synckit";

const { main } = createRequire(import.meta.url)("../../dist/cli-main.js");

runAsWorker(async (args, caller, input = "") => {
  const [stdout, stderr] = [new PassThrough(), new PassThrough()];
  const printed = Promise.all([text(stdout), text(stderr)]);
  const stdin = Readable.from([Buffer.from(input)]);
  const code = await main(args, caller, { stdin, stdout, stderr, onInterrupt() {} });
  stdout.end();
  stderr.end();
  const [out, err] = await printed;
  return { code, out, err };
});
