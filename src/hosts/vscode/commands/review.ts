import path from "node:path";
import * as vscode from "vscode";
import {
  clip,
  findingText,
  finishLabel,
  fullName,
  reflow,
  TaskError,
  testsFirst,
  titleOf,
  type JudgedCode,
  type Snapshot,
} from "../../../core";
import type { Documents } from "../documents";
import { finishReviewed, sendBack } from "../panel/requests";
import type { Session } from "../session/session";
import { askText, tell, type Commands } from "../ui";
import { saveProject } from "../workspace";

async function showChanges(code: JudgedCode, snapshot: Snapshot, documents: Documents): Promise<void> {
  const { repository, changes } = snapshot;
  if (!repository || changes.length === 0) return;
  const sides = testsFirst(changes).map(({ file, status }) => {
    const now = vscode.Uri.file(path.join(repository.root, file));
    // The diff shows a file as renamed unless both sides have the same path.
    const before = status === "added" ? undefined : documents.uri(now.path.slice(1), code.textAtBase(file));
    return [now, before, status === "deleted" ? undefined : now];
  });
  await documents.review(clip(reflow(titleOf(snapshot)), 40), sides);
}

export function reviewCommands(session: Session, documents: Documents): Commands {
  return {
    async review() {
      await saveProject((await session.current()).service);
      await session.codeChanged();
      const { service, snapshot } = await session.current();
      if (snapshot.ended) throw new TaskError("The task has ended already.");
      await showChanges(await session.codeOf(service), snapshot, documents);
      await session.reveal({ form: null, review: { workKey: snapshot.workKey } });
    },

    leaveScreen: () => session.update({ form: null, review: null }),

    async sendBack() {
      const { service } = await session.current();
      const typed = session.typed.box(service.file, "sendBack");
      const why = await askText({
        title: "Send Back",
        prompt: "What is wrong or missing? The agent reads this first.",
        typed,
      });
      if (!why) return;
      await sendBack(service, why);
      typed.keep(undefined);
    },

    async finish() {
      const { service } = await session.current();
      await saveProject(service);
      const { claims, findings, workKey } = await service.ending.toSign();
      const effect = "The changed files and the passing results are written into the task file.";
      const list = (title: string, lines: string[]): string =>
        lines.length > 0 ? `${title}\n${lines.map((line) => `  - ${reflow(line)}`).join("\n")}\n\n` : "";
      const text =
        list("You accept these findings:", findings.map(findingText)) +
        list("You confirm that these are true:", claims.map(fullName)) +
        effect;
      const button = finishLabel(claims.length, findings.length);
      if (!(await documents.ask("Finish this task?", "What You Sign.txt", text, [button]))) return;
      const claimKeys = claims.map(({ key }) => key);
      await finishReviewed(session, service, workKey, claimKeys);
    },

    async copyDescription() {
      await session.codeChanged();
      const description = await (await session.current()).service.description();
      await vscode.env.clipboard.writeText(description);
      tell("The pull request's description is copied.", {
        Preview: () => documents.show("Pull Request.md", description),
      });
    },
  };
}
