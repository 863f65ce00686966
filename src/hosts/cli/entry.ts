import path from "node:path";
import { runHook } from "../hooks/hook";
import { loadBundle } from "./compile-cache";
import type * as Main from "./main";

// Built to `dist/cli.js`. Agents start it before every tool call, so the rest is a bundle of its own, loaded on demand.
const args = process.argv.slice(2).flatMap((arg) => (arg.startsWith("--file=") ? arg.split(/=(.*)/s, 2) : arg));
const command = args[args[0] === "--file" ? 2 : 0] ?? "";
const loadMain = () => loadBundle(path.join(__dirname, "cli-main.js"), command) as typeof Main;

if (command === "hook" && !args.includes("--help") && !args.includes("-h"))
  void runHook(args, (call) => loadMain().answerHook(call));
else void loadMain().main(process.argv);
