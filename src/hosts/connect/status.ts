import fs from "node:fs";
import path from "node:path";
import { launcherFile, readText } from "../../core";
import { hookCommands } from "../hooks/commands";
import { hooksConnected } from "../hooks/hook";
import { firedMarks } from "../hooks/marks";
import { AGENTS, PROTOCOLS, type Agent } from "../hooks/protocols";
import { piecesFor, type Piece } from "./files";

export interface Connection {
  agent: Agent;
  name: string;
  /** What is missing, a sentence each. */
  problems: string[];
  /** Its hooks lack the command that connecting writes today. */
  isOutdated: boolean;
  hooks: { event: string; firedAt: string | null }[];
  /** What the agent needs before it loads a project's hooks. */
  advice: string;
}

export const ADVICE: Record<Agent, string> = {
  claude: "Start Claude Code in the project's root, and trust the folder when it asks.",
  codex: "Trust the project in Codex, then review the hooks with /hooks. Until then it skips them silently.",
  gemini: "Start Gemini CLI in the project's root, and trust the folder. With --skip-trust it loads no hooks.",
  copilot: "Trust the folder in Copilot. Until then it skips hooks silently.",
  cursor: "Trust the workspace in Cursor, and start a new chat.",
};

function problemWith(root: string, piece: Piece): string[] {
  try {
    const text = readText(path.join(root, piece.file)) ?? "";
    return piece.add(text) === text ? [] : [`${piece.file} lacks the current ${piece.role}. Connect again.`];
  } catch {
    return [`${piece.file} cannot be read.`];
  }
}

/** Only the command counts, since someone may have changed a time-out or taken an event out on purpose. */
function lacksCurrentCommand(agent: Agent, root: string): boolean {
  const { both, windows, powershell } = hookCommands(agent);
  const current = { claude: both, codex: windows, gemini: both, copilot: powershell, cursor: both }[agent];
  return !fs.readFileSync(path.join(root, PROTOCOLS[agent].hooksFile), "utf8").includes(JSON.stringify(current));
}

/** The agents connected to a project. Hooks can silently fail to load, so each says when it last fired. */
export function connections(root: string): Connection[] {
  return AGENTS.filter((agent) => hooksConnected(agent, root)).map((agent) => {
    const fired = firedMarks(agent, root);
    const launcher = fs.existsSync(launcherFile())
      ? []
      : ["The hooks do nothing on this machine until you connect here too."];
    return {
      agent,
      name: PROTOCOLS[agent].name,
      problems: [...launcher, ...piecesFor(agent, root).flatMap((piece) => problemWith(root, piece))],
      isOutdated: lacksCurrentCommand(agent, root),
      hooks: Object.entries(PROTOCOLS[agent].events).map(([event, occasion]) => ({
        event,
        firedAt: fired.get(occasion) || null,
      })),
      advice: ADVICE[agent],
    };
  });
}
