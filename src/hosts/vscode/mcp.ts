import path from "node:path";
import * as vscode from "vscode";
import { GIT_VARIABLE } from "../../core";
import type { Session } from "./session/session";
import { disposeAll } from "./ui";
import { environmentFor, workspaceFolders } from "./workspace";

interface CursorApi {
  cursor?: { mcp?: { registerServer(config: object): void; unregisterServer(name: string): void } };
}

const NAME = "taskstate";

/** The editor takes a variable away if it is null. */
const definedOrNull = (env: NodeJS.ProcessEnv): Record<string, string | null> =>
  Object.fromEntries(Object.entries(env).map(([name, value]) => [name, value ?? null]));

/** Offers the MCP server to the editor's own agent, for as long as there is a task. */
export function registerMcpServer(session: Session, extension: vscode.Extension<unknown>): vscode.Disposable {
  const changed = new vscode.EventEmitter<void>();
  const cursor = (vscode as CursorApi).cursor?.mcp;
  let file: string | undefined;
  const launch = (task: string) => ({
    command: process.execPath,
    args: [path.join(extension.extensionPath, "dist", "cli.js"), "mcp", "--picked", task],
    env: {
      ELECTRON_RUN_AS_NODE: "1",
      TASKSTATE_HOME: process.env.TASKSTATE_HOME ?? "",
      [GIT_VARIABLE]: process.env[GIT_VARIABLE] ?? "",
    },
  });
  const provideMcpServerDefinitions = (): vscode.McpStdioServerDefinition[] => {
    if (!file) return [];
    const { command, args, env } = launch(file);
    const definition = new vscode.McpStdioServerDefinition(
      NAME,
      command,
      args,
      { ...definedOrNull(environmentFor(file)), ...env },
      (extension.packageJSON as { version: string }).version,
    );
    return [Object.assign(definition, { cwd: vscode.Uri.file(workspaceFolders()[0] ?? path.dirname(file)) })];
  };
  const listener = session.onDidChange(({ trusted }) => {
    // A past task is only shown, so the agent keeps the one in use.
    const task = session.pastTask ? session.files.find((each) => each === session.file) : session.service?.file;
    const wanted = trusted && session.exists ? task : undefined;
    if (wanted === file) return;
    if (file) cursor?.unregisterServer(NAME);
    file = wanted;
    if (file) cursor?.registerServer({ name: NAME, server: launch(file) });
    changed.fire();
  });
  // Cursor has a registry of its own, and ignores VS Code's. Some editors, such as Kiro, have neither.
  const models = (vscode as Partial<typeof vscode>).lm as Partial<typeof vscode.lm> | undefined;
  const registration = cursor
    ? { dispose: () => file && cursor.unregisterServer(NAME) }
    : models?.registerMcpServerDefinitionProvider?.("taskState.mcp", {
        onDidChangeMcpServerDefinitions: changed.event,
        provideMcpServerDefinitions,
      });
  return disposeAll(listener, changed, ...(registration ? [registration] : []));
}
