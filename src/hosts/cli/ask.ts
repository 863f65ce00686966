import { createInterface } from "node:readline/promises";
import { environment, LOOP_VARIABLE, ROLE_VARIABLE, TaskError } from "../../core";
import { terminal } from "./terminal";

/** Variables that coding agents set in the shells they start, and that a loop sets for any agent. */
const AGENT_MARKERS = [
  LOOP_VARIABLE,
  ROLE_VARIABLE,
  "AI_AGENT",
  "CLAUDE_CODE_CHILD_SESSION",
  "CODEX_THREAD_ID",
  "CODEX_SANDBOX",
  "CODEX_SANDBOX_NETWORK_DISABLED",
  "CODEX_CI",
  "GEMINI_CLI",
  "COPILOT_CLI",
  "COPILOT_AGENT",
  "CURSOR_AGENT",
];

/** Claude's editor extensions set `CLAUDECODE` in a person's own terminal too. Claude's own shell is no terminal. */
export const underAgent = (): boolean =>
  AGENT_MARKERS.some((name) => environment()[name]) || (Boolean(environment().CLAUDECODE) && !canAsk());

/**
 * A person meets this too, where an agent's extension marks every terminal of the editor. It names no flag or variable,
 * since an agent would use that to get round the refusal.
 */
const REFUSAL =
  "This is the user's decision. Ask the user.\n" +
  'If you are the user, approve or decide it in the editor: in the Task State panel, or under "Task State" in the command palette.';

export function refuseAgents(refusal = REFUSAL): void {
  if (underAgent()) throw new TaskError(refusal, "needs_person");
}

export const canAsk = (): boolean => Boolean(terminal().stdin.isTTY && terminal().stdout.isTTY);

export async function ask(question: string): Promise<string> {
  const lines = createInterface({ input: terminal().stdin, output: terminal().stdout });
  try {
    const closed = new Promise<string>((resolve) => lines.once("close", () => resolve("n")));
    return (await Promise.race([lines.question(`${question} `).catch(() => "n"), closed])).trim();
  } finally {
    lines.close();
  }
}

export const agrees = async (question: string): Promise<boolean> => /^y(?:es)?$/i.test(await ask(`${question} [y/N]`));

/** Goes on only with a yes, from the terminal or from `--yes`. */
export async function consent(question: string, { yes }: { yes?: boolean }): Promise<void> {
  if (yes) return;
  if (!canAsk())
    throw new TaskError("A person has to agree to this. Run it on a terminal, or add --yes.", "needs_person");
  if (!(await agrees(question))) throw new TaskError("You did not agree, so it was not done.", "needs_person");
}
