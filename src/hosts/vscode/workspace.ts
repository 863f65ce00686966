import path from "node:path";
import * as vscode from "vscode";
import {
  GIT_VARIABLE,
  gitOfSetting,
  isInside,
  projectFolderOf,
  projectRoot,
  realPath,
  system,
  TaskError,
  terminalEnvironment,
  type TaskService,
  type UnsavedBuffer,
} from "../../core";

export const workspaceFolders = (): string[] =>
  (vscode.workspace.workspaceFolders ?? []).filter(({ uri }) => uri.scheme === "file").map(({ uri }) => uri.fsPath);

export const folderHolding = (file: string): string | undefined =>
  vscode.workspace.getWorkspaceFolder(vscode.Uri.file(file))?.uri.fsPath;

/** The workspace folder that holds a file, else the file's own. */
export const folderOf = (file: string): string => folderHolding(file) ?? path.dirname(file);

export const isDocumentOf = (document: vscode.TextDocument, file: string): boolean =>
  document.uri.scheme === "file" &&
  (document.uri.fsPath === vscode.Uri.file(file).fsPath || realPath(document.uri.fsPath) === realPath(file));

/** How many characters two texts share at their start and at their tail, without cutting a CRLF or a surrogate pair. */
function commonEnds(text: string, next: string): { start: number; tail: number } {
  const shorter = Math.min(text.length, next.length);
  let start = 0;
  while (start < shorter && text[start] === next[start]) start++;
  if (/[\r\uD800-\uDBFF]/.test(text.charAt(start - 1))) start--;
  let tail = 0;
  while (tail < shorter - start && text.at(-1 - tail) === next.at(-1 - tail)) tail++;
  if (tail > 0 && (text.at(-1 - tail) === "\r" || /[\uDC00-\uDFFF]/.test(text.charAt(text.length - tail)))) tail--;
  return { start, tail };
}

/** The editor's copy of a file, if it has unsaved changes. An edit then goes there, and the user decides when to save. */
export function unsavedBuffer(file: string): UnsavedBuffer | undefined {
  const document = vscode.workspace.textDocuments.find(
    (candidate) => candidate.isDirty && isDocumentOf(candidate, file),
  );
  if (!document) return undefined;
  const text = document.getText();
  const { version } = document;
  return {
    text,
    async replace(next) {
      if (document.version !== version) return false;
      // Only the part that differs, so that the cursor and the undo history stay useful.
      const { start, tail } = commonEnds(text, next);
      const edit = new vscode.WorkspaceEdit();
      edit.replace(
        document.uri,
        new vscode.Range(document.positionAt(start), document.positionAt(text.length - tail)),
        next.slice(start, next.length - tail),
      );
      return vscode.workspace.applyEdit(edit);
    },
  };
}

/** Saves the task file and the code around it, so that what is judged is what the person sees. */
export async function saveProject({ file: taskFile, folder }: Pick<TaskService, "file" | "folder">): Promise<void> {
  const root = projectRoot(folder);
  for (const document of vscode.workspace.textDocuments) {
    const { scheme, fsPath } = document.uri;
    if (!document.isDirty || scheme !== "file") continue;
    if (!isInside(root, realPath(fsPath)) && !isDocumentOf(document, taskFile)) continue;
    if (!(await document.save())) throw new TaskError(`${path.basename(fsPath)} has changes that could not be saved.`);
  }
}

/** What a task's checks get beyond the editor's own environment, so that they run as in its terminal. */
export function environmentFor(taskFile: string): NodeJS.ProcessEnv {
  const setting = vscode.workspace.getConfiguration("terminal.integrated.env", vscode.Uri.file(taskFile));
  return terminalEnvironment({
    variables: setting.get<Record<string, unknown> | null>(system.name) ?? {},
    workspaceFolder: folderOf(taskFile),
    folder: projectFolderOf(taskFile),
  });
}

/** Has us, what we start and the terminals use the git of the `git.path` setting. A project's own settings cannot choose it. */
export function followGitPath(terminals: vscode.EnvironmentVariableCollection): vscode.Disposable {
  const inherited = process.env[GIT_VARIABLE] ?? "";
  const follow = (): void => {
    const setting = vscode.workspace.getConfiguration("git").inspect<string | string[] | null>("path")?.globalValue;
    const git = gitOfSetting(setting);
    process.env[GIT_VARIABLE] = git ?? inherited;
    if (git) terminals.replace(GIT_VARIABLE, git);
    else terminals.delete(GIT_VARIABLE);
  };
  follow();
  return vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("git.path") && follow());
}
