import { createRequire } from "node:module";
import { isHookCommand, replyToHook } from "../hooks/hook";
import { readStandardInput } from "../hooks/payload";
import type * as Main from "./main";

// Built to `dist/cli.js`. Agents start it before every tool call, so the rest is a bundle of its own, loaded on demand.
const loadMain = () => createRequire(__filename)("./cli-main.js") as typeof Main;

async function answerHook(args: string[]): Promise<void> {
  const reply = await replyToHook(args, readStandardInput, (call) => loadMain().answerHook(call));
  if (reply) process.stdout.on("error", () => undefined).write(reply);
}

async function runCommand(args: string[]): Promise<void> {
  process.exitCode = await loadMain().main(
    args,
    { folder: process.cwd(), env: process.env },
    {
      // Node opens standard input when it is first named, which most commands never need.
      get stdin() {
        return process.stdin;
      },
      stdout: process.stdout,
      stderr: process.stderr,
      onInterrupt(listener) {
        for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, listener);
      },
    },
  );
}

const args = process.argv.slice(2);
void (isHookCommand(args) ? answerHook(args) : runCommand(args));
