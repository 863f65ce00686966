import { runHook } from "../agents/hook";

// Built to `dist/cli.js`. Agents start it before every tool call, so the rest is a bundle of its own, loaded on demand.
const rest = () => import("./main");
const args = process.argv.slice(2);
const command = args[args[0] === "--file" ? 2 : 0];

if (command === "hook" && !args.includes("--help") && !args.includes("-h")) {
  void runHook(args, async (call) => (await rest()).answerHook(call));
} else {
  void rest().then(({ main }) => main(process.argv));
}
