export const AGENTS = ["claude", "codex", "gemini", "copilot", "cursor"] as const;
export type Agent = (typeof AGENTS)[number];

/**
 * What an event means to the policy. An agent with no event after compaction gets the prompt again with each `turn`,
 * or at the first `afterTool` that follows a `compacting`.
 */
export type Occasion = "start" | "subagent" | "turn" | "compacting" | "afterTool" | "beforeTool" | "stop";

export interface Answer {
  action: "inject" | "deny" | "block";
  text: string;
}

export interface Protocol {
  name: string;
  /** From the project's root. */
  hooksFile: string;
  events: Record<string, Occasion>;
  /** Where `afterTool` only tells that a command ended or a plan was approved, it is asked for just these tools. */
  toolsAfter?: string;
  replies: Record<Answer["action"], (text: string, event: string, toolInput: object) => object>;
}

const hookSpecificOutput = (hookEventName: string, fields: object): object => ({
  hookSpecificOutput: { hookEventName, ...fields },
});
const inject = (additionalContext: string, event: string): object => hookSpecificOutput(event, { additionalContext });
const deny = (reason: string, event: string): object =>
  hookSpecificOutput(event, { permissionDecision: "deny", permissionDecisionReason: reason });
const block = (reason: string): object => ({ decision: "block", reason });

const CLAUDE_EVENTS: Protocol["events"] = {
  SessionStart: "start",
  PreToolUse: "beforeTool",
  Stop: "stop",
  PostToolUse: "afterTool",
  SubagentStart: "subagent",
};

/** Each agent's protocol. Adding one is a row here, a row in `connect/files.ts`, and a test. */
export const PROTOCOLS: Record<Agent, Protocol> = {
  claude: {
    name: "Claude Code",
    hooksFile: ".claude/settings.json",
    events: { ...CLAUDE_EVENTS, PostToolUseFailure: "afterTool" },
    toolsAfter: "Bash|PowerShell|ExitPlanMode",
    replies: { inject, deny, block },
  },
  // Codex fails a hook whose reply has any field that it does not expect.
  codex: {
    name: "Codex",
    hooksFile: ".codex/hooks.json",
    events: CLAUDE_EVENTS,
    toolsAfter: "Bash",
    replies: { inject, deny, block },
  },
  gemini: {
    name: "Gemini CLI",
    hooksFile: ".gemini/settings.json",
    events: {
      SessionStart: "start",
      BeforeAgent: "turn",
      BeforeTool: "beforeTool",
      AfterAgent: "stop",
      AfterTool: "afterTool",
    },
    toolsAfter: "run_shell_command|exit_plan_mode",
    replies: {
      // It has no event for a subagent, so the call that starts one is given another prompt.
      inject: (text, event, input) =>
        event === "BeforeTool"
          ? hookSpecificOutput(event, { tool_input: { ...input, prompt: text } })
          : inject(text, event),
      deny: (reason) => ({ decision: "deny", reason }),
      block,
    },
  },
  // The CLI reads the top-level fields, and VS Code's own agent the nested ones.
  copilot: {
    name: "GitHub Copilot",
    hooksFile: ".github/hooks/taskstate.json",
    events: { ...CLAUDE_EVENTS, PreCompact: "compacting" },
    replies: {
      inject: (text, event) => ({ additionalContext: text, ...inject(text, event) }),
      deny,
      block: (reason, event) => ({ ...block(reason), ...hookSpecificOutput(event, block(reason)) }),
    },
  },
  cursor: {
    name: "Cursor",
    hooksFile: ".cursor/hooks.json",
    events: {
      sessionStart: "start",
      preToolUse: "beforeTool",
      stop: "stop",
      preCompact: "compacting",
      postToolUse: "afterTool",
    },
    replies: {
      inject: (text) => ({ additional_context: text }),
      deny: (reason) => ({ permission: "deny", agent_message: reason, user_message: reason }),
      block: (reason) => ({ followup_message: reason }),
    },
  },
};

export const isAgent = (name: string): name is Agent => (AGENTS as readonly string[]).includes(name);
