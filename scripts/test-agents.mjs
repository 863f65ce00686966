// Runs the real coding agents against a scripted model. Each gets a network namespace with nothing but loopback.
import { ensureConda, ensureDependencies, ensureTools, fail, node, onPath } from "./lib/setup.mjs";

ensureDependencies();
if (process.platform !== "linux" || !(await onPath("unshare")) || !(await onPath("ip")))
  fail("The agents are isolated with Linux's unshare and ip, which this machine lacks.");
const AGENT_MODULES = ensureTools("agents", [
  "@anthropic-ai/claude-code@2.1.358",
  "@openai/codex@0.177.3",
  "@google/gemini-cli@0.72.0",
  "@github/copilot@1.0.102",
]);
const AGENT_NODE = await ensureConda("nodejs", "22", "node");
node(["scripts/build.mjs"]);
node(["node_modules/vitest/vitest.mjs", "run", "--project", "real-agents", ...process.argv.slice(2)], {
  env: { ...process.env, AGENT_MODULES, AGENT_NODE },
});
