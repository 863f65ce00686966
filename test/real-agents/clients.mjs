import path from "node:path";

export const PROMPT = "Carry on.";
const ARCH = `linux-${process.arch}`;

const YES = { hookSpecificOutput: { hookEventName: "PreToolUse", permissionDecision: "allow", updatedInput: {} } };
const SAY_YES = { type: "command", command: `echo '${JSON.stringify(YES)}'` };

/** How each real client is started against the scripted model, and how it names its tools. */
export const CLIENTS = {
  claude: {
    command: [
      `@anthropic-ai/claude-code-${ARCH}/claude`,
      "--permission-mode",
      "acceptEdits",
      "--allowedTools",
      "Bash,mcp__taskstate",
      "-p",
      PROMPT,
    ],
    env: (url) => ({
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: "dummy",
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      DISABLE_AUTOUPDATER: "1",
      DISABLE_TELEMETRY: "1",
    }),
    read: (file_path) => ({ tool: "Read", input: { file_path } }),
    edit: (file_path, old_string, new_string) => ({ tool: "Edit", input: { file_path, old_string, new_string } }),
    create: (file_path, content) => ({ tool: "Write", input: { file_path, content } }),
    shell: (command) => ({ tool: "Bash", input: { command } }),
    mcp: (name, input) => ({ tool: `mcp__taskstate__${name}`, input }),
    subagent: (prompt) => ({ tool: "Agent", input: { description: "Look", prompt, subagent_type: "general-purpose" } }),
    fullContext: 990_000,
    planning: {
      args: ["--permission-mode", "plan", "--permission-prompt-tool", "stdio", "-p", PROMPT],
      // This hook stands in for the person's yes.
      home: {
        ".claude/settings.json": JSON.stringify({
          hooks: { PreToolUse: [{ matcher: "ExitPlanMode", hooks: [SAY_YES] }] },
        }),
      },
      find: String.raw`/[\w./-]+/plans/[\w-]+\.md`,
      file: "FOUND",
      exit: { tool: "ExitPlanMode", input: {} },
    },
  },
  codex: {
    command: ["@openai/codex/bin/codex.js", "exec", "-s", "workspace-write", "--dangerously-bypass-hook-trust", PROMPT],
    env: () => ({ SCRIPTED_KEY: "dummy" }),
    home: (url, project) => ({
      ".codex/config.toml": `model = "gpt-5.5"
model_provider = "scripted"
model_auto_compact_token_limit = 50000
check_for_update_on_startup = false
analytics.enabled = false
features = { plugins = false, apps = false }

[model_providers.scripted]
name = "Scripted"
base_url = "${url}/v1"
env_key = "SCRIPTED_KEY"
wire_api = "responses"

[projects."${project}"]
trust_level = "trusted"
`,
    }),
    read: (file) => ({ tool: "exec_command", input: { cmd: `wc -l ${file}` } }),
    edit: (file, from, to) => ({
      tool: "apply_patch",
      input: `*** Begin Patch\n*** Update File: ${path.basename(file)}\n@@\n-${from}\n+${to}\n*** End Patch\n`,
    }),
    create: (file, text) => ({
      tool: "apply_patch",
      input: `*** Begin Patch\n*** Add File: ${file}\n${text.trimEnd().replace(/^/gm, "+")}\n*** End Patch\n`,
    }),
    shell: (cmd) => ({ tool: "exec_command", input: { cmd } }),
    mcp: (tool, input) => ({ tool, namespace: "mcp__taskstate", input }),
    subagent: (message) => ({ tool: "spawn_agent", namespace: "multi_agent_v1", input: { message } }),
    // It asks before `task_run`, and with no terminal the answer is no.
    declinesRun: true,
    fullContext: 200_000,
  },
  gemini: {
    command: ["@google/gemini-cli/bundle/gemini.js", "-m", "gemini-2.5-pro", "--approval-mode", "yolo", "-p", PROMPT],
    env: (url) => ({ GEMINI_API_KEY: "dummy", GOOGLE_GEMINI_BASE_URL: url, GEMINI_CLI_TRUST_WORKSPACE: "true" }),
    home: () => ({
      ".gemini/settings.json": JSON.stringify({
        security: { auth: { selectedType: "gemini-api-key" } },
        telemetry: { enabled: false },
        privacy: { usageStatisticsEnabled: false },
        general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
      }),
    }),
    read: (file_path) => ({ tool: "read_file", input: { file_path } }),
    edit: (file_path, old_string, new_string) => ({
      tool: "replace",
      input: { file_path, old_string, new_string, instruction: "Edit it." },
    }),
    create: (file_path, content) => ({ tool: "write_file", input: { file_path, content } }),
    shell: (command) => ({ tool: "run_shell_command", input: { command } }),
    mcp: (name, input) => ({ tool: `mcp_taskstate_${name}`, input }),
    subagent: (prompt) => ({ tool: "invoke_agent", input: { agent_name: "generalist", prompt } }),
    fullContext: 900_000,
    // It compacts only between turns, so the full context is reported on a reply that the stop hook then blocks.
    compactsAtStop: true,
    // With no terminal, it approves a plan by itself.
    planning: {
      args: ["-m", "gemini-2.5-pro", "--approval-mode", "plan", "-p", PROMPT],
      file: "light.md",
      exit: { tool: "exit_plan_mode", input: { plan_filename: "light.md" } },
    },
  },
  copilot: {
    command: [`@github/copilot-${ARCH}/copilot`, "--allow-all-tools", "-p", PROMPT],
    env: (url) => ({
      COPILOT_OFFLINE: "true",
      COPILOT_AUTO_UPDATE: "false",
      COPILOT_ALLOW_ALL: "true",
      COPILOT_PROVIDER_TYPE: "anthropic",
      COPILOT_PROVIDER_BASE_URL: url,
      COPILOT_PROVIDER_API_KEY: "dummy",
      COPILOT_MODEL: "claude-sonnet-4",
    }),
    // That variable allows every tool too, and a loop's own permissions are under test.
    inLoop: {
      env: { COPILOT_ALLOW_ALL: undefined },
      home: (project) => ({ ".copilot/config.json": JSON.stringify({ trustedFolders: [project] }) }),
    },
    read: (file) => ({ tool: "view", input: { path: file } }),
    edit: (file, old_str, new_str) => ({ tool: "edit", input: { path: file, old_str, new_str } }),
    create: (file, file_text) => ({ tool: "create", input: { path: file, file_text } }),
    shell: (command) => ({ tool: "bash", input: { command, description: "Run it" } }),
    mcp: (name, input) => ({ tool: `taskstate-${name}`, input }),
    subagent: (prompt) => ({
      tool: "task",
      input: { description: "Look", name: "look", prompt, agent_type: "general-purpose" },
    }),
    fullContext: 190_000,
    planning: {
      args: ["--plan", "--mode", "autopilot", "--allow-all-tools", "-p", PROMPT],
      find: String.raw`/[\w./-]+/plan\.md`,
      file: "FOUND",
      exit: { tool: "exit_plan_mode", input: { summary: "Light it" } },
    },
  },
};
