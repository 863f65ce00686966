import type { TaskService, UnsavedBuffer } from "../../../core";

/**
 * All that the session and the panel ask of the editor. They import no `vscode`, so the panel's tests run them as they
 * are, without an editor.
 */
export interface EditorWindow {
  log: Record<"debug" | "info" | "warn", (line: string) => void> & { error(error: string | Error): void };
  /** The workspace's folders on disk. */
  folders(): string[];
  /** The workspace folder that holds a file. */
  folderHolding(file: string): string | undefined;
  isTrusted(): boolean;
  /** The user's own globs for task files. */
  includedGlobs(): string[];
  unsavedBuffer(file: string): UnsavedBuffer | undefined;
  saveProject(service: TaskService): Promise<void>;
  execute(command: string, ...args: unknown[]): PromiseLike<unknown>;
  /** Resolves to the button that was chosen. With `detail`, it is a dialog and not a notification. */
  warn(message: string, buttons: string[], detail?: string): PromiseLike<string | undefined>;
  showError(message: string): void;
  tellOfCopy(message: string, copy: string | undefined): void;
}
