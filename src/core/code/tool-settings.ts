// An agent or the editor writes these files as a person answers a question or flips a switch.

const AGENT_SETTINGS = [
  "\\.(?:claude|gemini)/settings(?:\\.local)?\\.json",
  "\\.codex/(?:config\\.toml|hooks\\.json)",
  "\\.cursor/(?:cli|hooks|mcp)\\.json",
  "\\.github/hooks/taskstate\\.json",
  "\\.(?:vscode/)?mcp\\.json",
];

const AGENT_SETTINGS_FILE = new RegExp(`(?:^|/)(${AGENT_SETTINGS.join("|")})$`);
const EDITOR_SETTINGS_FILE = /(?:^|\/)(\.(?:vscode|idea)\/.+)$/;

/** The name of an agent's settings file, without the folders over it. Undefined for any other file. */
export const agentSettingsName = (file: string): string | undefined => AGENT_SETTINGS_FILE.exec(file)?.[1];

/** The same, for the editor's settings too. */
export const toolSettingsName = (file: string): string | undefined =>
  agentSettingsName(file) ?? EDITOR_SETTINGS_FILE.exec(file)?.[1];
