import * as vscode from "vscode";
import { messageOf, TaskError } from "../../../core/common/errors";
import type { Session } from "../session/session";
import { asNotification, disposeAll } from "../ui";

/** Handlers by the part of their id after `taskState.`. */
export type Commands = Record<string, (...args: never[]) => unknown>;

/** Every command ends in a fresh state, and in a sentence rather than a stack trace. */
export function registerCommands(session: Session, commands: Commands): vscode.Disposable {
  const register = ([name, handler]: [string, Commands[string]]): vscode.Disposable =>
    vscode.commands.registerCommand(`taskState.${name}`, async (...args: never[]) => {
      try {
        await handler(...args);
      } catch (error) {
        session.log.error(error instanceof TaskError ? error.message : (error as Error));
        void vscode.window.showErrorMessage(asNotification(messageOf(error)));
      }
      await session.refresh();
    });
  return disposeAll(...Object.entries(commands).map(register));
}
