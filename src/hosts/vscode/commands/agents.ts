import fs from "node:fs";
import path from "node:path";
import * as vscode from "vscode";
import { listed } from "../../../core/common/text";
import { relativePath, testCommandsIn } from "../../../core/places";
import { draftPrompt } from "../../../core/prompt/draft-prompt";
import { installLauncher, launcherFile } from "../../../core/prompt/io/launcher";
import { folderOf } from "../catalog";
import type { Documents } from "../documents";
import type { Session } from "../session";
import { askText, tell } from "../ui";
import { connect, disconnect } from "./connecting";
import type { Commands } from "./register";
import { copyPrompt } from "./resume";
import { pickFolder, placeForTask } from "./tasks";

/** After an update, or on a teammate's first visit, the copy of the CLI that agents call is brought up to date. */
export function refreshLauncher(session: Session, dist: string): void {
  if (fs.existsSync(launcherFile()) || (session.state.trusted && session.state.agents.length > 0))
    installLauncher(dist);
  if (session.state.trusted) offerUpgrade(session);
}

/** The hook commands are in the project's files, so they are not replaced without a yes. */
function offerUpgrade(session: Session): void {
  const outdated = session.state.agents.filter(({ isOutdated }) => isOutdated);
  if (outdated.length === 0) return;
  const names = outdated.map(({ name }) => name);
  tell(`The hooks for ${listed(names, 5)} are from an earlier release, and fail on some systems.`, {
    "Update Hooks": async () => {
      for (const { agent } of outdated) await vscode.commands.executeCommand("taskState.connect", agent);
    },
  });
}

export function agentCommands(session: Session, documents: Documents, dist: string): Commands {
  return {
    connect: async (agent?: unknown) => connect(session, documents, dist, agent),
    disconnect: async () => disconnect(session, documents),

    async draftTask() {
      const typed = session.typed.box("draftTask");
      const request = await askText({
        title: "Draft Task with Agent",
        prompt: "What do you want done? The agent writes the task, and you approve it.",
        typed,
      });
      const folder = request && (await pickFolder());
      const file = folder && (await placeForTask(session, folder, request));
      if (!request || !file) return;
      await copyPrompt(
        "Drafting Prompt",
        draftPrompt(request, relativePath(folderOf(file), file), testCommandsIn(path.dirname(file))[0]),
        documents,
      );
      typed.keep(undefined);
    },
  };
}
