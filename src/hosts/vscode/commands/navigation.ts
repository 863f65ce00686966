import fs from "node:fs";
import path from "node:path";
import * as vscode from "vscode";
import { agentLogPath, isInside, logPath, patchPath, picturePath, realPath, TaskError } from "../../../core";
import type { Documents } from "../documents";
import type { Session } from "../session/session";
import type { Commands } from "../ui";
import { folderOf, workspaceFolders } from "../workspace";

const atLine = (line: number): vscode.TextDocumentShowOptions => ({
  selection: new vscode.Range(line - 1, 0, line - 1, 0),
});

export const openFile = (file: string, line = 1): Thenable<unknown> =>
  vscode.commands.executeCommand("vscode.open", vscode.Uri.file(file), atLine(line));

export function navigationCommands(
  session: Session,
  documents: Documents,
  extension: vscode.Extension<unknown>,
): Commands {
  const taskFile = (): string => session.service?.home ?? "";
  const isInWorkspace = (file: string): boolean =>
    [...workspaceFolders(), ...(session.state.worktree ? [session.state.worktree.root] : [])].some((folder) =>
      isInside(realPath(folder), realPath(file)),
    );

  async function openEvidence(run: number, pathOf: typeof logPath): Promise<void> {
    const { service, state } = session;
    const relative = pathOf(run);
    const file =
      service && !state.broken ? service.evidenceFile(run, pathOf) : path.join(path.dirname(taskFile()), relative);
    if (!fs.existsSync(file))
      throw new TaskError(`${relative} is no longer there. Only the newest logs and patches are kept.`);
    await openFile(file);
  }

  async function openChange(file: string, line = 1): Promise<void> {
    const { service, snapshot } = await session.current();
    const change = snapshot.changes.find((candidate) => candidate.file === file);
    if (!change || !snapshot.repository) throw new TaskError(`${file} is as it was before the task.`);
    const code = await session.codeOf(service);
    const onDisk = path.join(snapshot.repository.root, file);
    if (change.status !== "deleted" && code.hasNoText(file)) return void (await openFile(onDisk));
    const now = change.status === "deleted" ? documents.uri(file, "") : vscode.Uri.file(onDisk);
    await vscode.commands.executeCommand(
      "vscode.diff",
      documents.uri(file, code.textAtBase(file)),
      now,
      `${path.basename(file)} (Before ↔ Now)`,
      atLine(line),
    );
  }

  return {
    async open(given?: unknown) {
      const line = typeof given === "number" ? given : 1;
      const { service } = session;
      const inNotes = service?.placeInNotes(line);
      if (inNotes) return openFile(inNotes.file, inNotes.line);
      if (!service?.isArchived) return openFile(taskFile(), line);
      const readOnly = documents.uri(path.basename(service.home), service.savedText() ?? "");
      return vscode.window.showTextDocument(readOnly, atLine(line));
    },

    compareWithDisk: () =>
      vscode.commands.executeCommand("workbench.files.action.compareWithSaved", vscode.Uri.file(taskFile())),

    openLog: (run: number) => openEvidence(run, logPath),
    openPatch: (run: number) => openEvidence(run, patchPath),
    async openAgentLog(log: number) {
      session.service?.bringBack();
      const file = path.join(path.dirname(taskFile()), agentLogPath(log));
      if (!fs.existsSync(file)) throw new TaskError("That output is no longer there. Only the last rounds' is kept.");
      await openFile(file);
    },
    openChange: (file: string) => openChange(file),
    openComment: ({ file, line }: { file: string; line: number }) => openChange(file, line),

    openPicture(name: string) {
      session.service?.bringBack();
      return vscode.commands.executeCommand(
        "vscode.open",
        vscode.Uri.file(path.join(path.dirname(taskFile()), picturePath(path.basename(name)))),
      );
    },

    async openFinding(id: string) {
      const { service, snapshot } = await session.current();
      const finding = [...snapshot.findings, ...snapshot.accepted].find((each) => each.id === id);
      if (!finding) return;
      const { kind, file, line, preexisting, run } = finding;
      if (kind === "disputed" && run !== null) return openEvidence(run, patchPath);
      if (path.basename(file) === path.basename(taskFile())) return openFile(taskFile(), line);
      const approved =
        kind === "weakened_test" && !preexisting ? (await session.codeOf(service)).textAsApproved(file) : undefined;
      if (approved === undefined || !snapshot.repository) return openChange(file, line);
      const present = path.join(snapshot.repository.root, file);
      const now = fs.existsSync(present) ? vscode.Uri.file(present) : documents.uri(file, "");
      const title = `${path.basename(file)} (Approved ↔ Now)`;
      return vscode.commands.executeCommand("vscode.diff", documents.uri(file, approved), now, title, atLine(line));
    },

    /** The path comes from a check's output, so it is opened only inside the workspace. */
    async openFailure({ file, line }: { file: string; line: number }) {
      const full = path.resolve(session.service?.folder ?? "", file);
      if (!isInWorkspace(full) || !fs.existsSync(full)) throw new TaskError(`There is no ${file} in the workspace.`);
      await openFile(full, line);
    },

    /** A task file may come from anyone, so its links open the web or the workspace and nothing else. */
    async openLink(href: string) {
      if (/^https?:\/\//i.test(href)) return vscode.env.openExternal(vscode.Uri.parse(href));
      const [target = "", fragment = ""] = href.split("#");
      const file = path.join(
        target.startsWith("/") ? folderOf(taskFile()) : path.dirname(taskFile()),
        decodeURIComponent(target),
      );
      if (!isInWorkspace(file)) throw new TaskError("Only links to the web or into the workspace are opened.");
      if (!fs.existsSync(file)) throw new TaskError(`There is no ${target}.`);
      if (fs.statSync(file).isDirectory())
        return vscode.commands.executeCommand("revealInExplorer", vscode.Uri.file(file));
      return openFile(file, Number(/^L(\d+)/.exec(fragment)?.[1]) || 1);
    },

    async getStarted() {
      // Twice: the first call only makes the editor read extensions' walkthroughs, and shows a page of its own.
      const open = () => vscode.commands.executeCommand("workbench.action.openWalkthrough", `${extension.id}#start`);
      await open();
      await open();
    },

    openManual: () =>
      vscode.commands.executeCommand(
        "markdown.showPreview",
        vscode.Uri.joinPath(extension.extensionUri, "dist/manual/README.md"),
      ),

    manageTrust: () => vscode.commands.executeCommand("workbench.trust.manage"),
  };
}
