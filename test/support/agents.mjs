import fs from "node:fs";
import path from "node:path";

const patch = (file, from, to) => `*** Begin Patch\n*** Update File: ${file}\n@@\n-${from}\n+${to}\n*** End Patch\n`;
const nested = (reply) => reply.hookSpecificOutput ?? {};
const CLAUDE = {
  events: { start: "SessionStart", tool: "PreToolUse", afterTool: "PostToolUse", stop: "Stop" },
  common: (session, cwd) => ({ session_id: session, cwd }),
  shell: (command) => ["Bash", { command }],
  injected: (reply) => nested(reply).additionalContext,
  denied: (reply) => (nested(reply).permissionDecision === "deny" ? nested(reply).permissionDecisionReason : undefined),
  blocked: (reply) => (reply.decision === "block" ? reply.reason : undefined),
  compaction: [["SessionStart", { source: "compact" }]],
};

/** What each agent sends, and where it looks in a reply. An edit replaces one whole line. */
export const SHAPES = {
  claude: { ...CLAUDE, edit: (file_path, old_string, new_string) => ["Edit", { file_path, old_string, new_string }] },
  codex: { ...CLAUDE, edit: (file, from, to) => ["apply_patch", { command: patch(path.basename(file), from, to) }] },
  gemini: {
    ...CLAUDE,
    events: { start: "SessionStart", tool: "BeforeTool", afterTool: "AfterTool", stop: "AfterAgent" },
    common: (session, cwd) => ({ session_id: session, cwd, timestamp: "2026-12-25T10:00:00Z" }),
    edit: (file, old_string, new_string) => ["replace", { file_path: path.basename(file), old_string, new_string }],
    shell: (command) => ["run_shell_command", { command }],
    denied: (reply) => (reply.decision === "deny" ? reply.reason : undefined),
    compaction: [["BeforeAgent"], ["BeforeAgent"]],
  },
  copilot: {
    ...CLAUDE,
    common: (session, cwd) => ({ session_id: session, cwd, timestamp: "2026-12-25T10:00:00Z" }),
    edit: (file, old_str, new_str) => ["Edit", { path: file, old_str, new_str }],
    injected: (reply) => reply.additionalContext,
    compaction: [["PostToolUse"], ["PreCompact"], ["PostToolUse"], ["PostToolUse"]],
  },
  cursor: {
    events: { start: "sessionStart", tool: "preToolUse", afterTool: "postToolUse", stop: "stop" },
    common: (session, cwd) => ({ conversation_id: session, workspace_roots: [cwd], cursor_version: "2.0" }),
    edit: (file_path, old_string, new_string) => ["Write", { file_path, old_string, new_string }],
    shell: (command) => ["Shell", { command }],
    injected: (reply) => reply.additional_context,
    denied: (reply) => (reply.permission === "deny" ? reply.agent_message : undefined),
    blocked: (reply) => reply.followup_message,
    compaction: [["preCompact"], ["postToolUse"], ["postToolUse"]],
  },
};

/** More than the slack in `authorship.ts`, within which a file's change is put down to a command. */
const GAP_MS = 20;

/** Waits until the clock that dates files is clear of all that has happened so far. */
export function leaveGap() {
  const until = Date.now() + GAP_MS;
  const probe = path.join(process.env.TEST_SCRATCH, "clock");
  do {
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5);
    fs.writeFileSync(probe, "now");
  } while (fs.statSync(probe).ctimeMs <= until);
}

let sessions = 0;

/** One conversation of an agent with the built hook. Each method returns what the model would be told. */
export function conversation(agent, project) {
  const shape = SHAPES[agent];
  const session = `session-${++sessions}`;
  const send = (hook_event_name, fields = {}) => {
    const input = JSON.stringify({ hook_event_name, ...shape.common(session, project.dir), ...fields });
    const { code, out, err } = project.cliWith({ input, env: { TASKSTATE_DEBUG: "1" } }, "hook", agent);
    if (code !== 0 || err) throw new Error(`The hook exited ${code}: ${err}`);
    return JSON.parse(out || "{}");
  };
  const tool = ([tool_name, tool_input]) => shape.denied(send(shape.events.tool, { tool_name, tool_input }));
  return {
    session,
    send,
    tool,
    start: () => shape.injected(send(shape.events.start, { source: "startup" })),
    compact: () => shape.compaction.flatMap((event) => shape.injected(send(...event)) ?? []),
    edit: (file, from, to) => tool(shape.edit(project.path(file), from, to)),
    shell: (command) => tool(shape.shell(command)),
    /** A command from start to end. `effect` stands for what it does, and no other change falls within its time. */
    run(command, effect = () => {}) {
      const [tool_name, tool_input] = shape.shell(command);
      leaveGap();
      const denial = tool([tool_name, tool_input]);
      if (denial) throw new Error(denial);
      effect();
      leaveGap();
      send(shape.events.afterTool, { tool_name, tool_input });
      leaveGap();
    },
    stop: (fields) => shape.blocked(send(shape.events.stop, fields)),
  };
}
