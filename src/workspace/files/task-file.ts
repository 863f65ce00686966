import path from "node:path";
import { applyEdit, type Edit } from "../../task/edit";
import { TaskError } from "../../task/errors";
import { readTask, unreadable, type Reading } from "../../task/read";
import { noteCreation } from "./creation";
import { readText, updateFile } from "./safe-write";

/** An editor's copy of the file while it has unsaved changes. */
export interface UnsavedBuffer {
  text: string;
  /** Resolves to false if the buffer changed first. It never saves. */
  replace(text: string): Promise<boolean>;
}

/** A task file on disk, or in the editor while that is newer. */
export class TaskFile {
  private last?: Reading;

  constructor(
    readonly path: string,
    private readonly unsaved: () => UnsavedBuffer | undefined = () => undefined,
    private readonly isArchived = false,
  ) {}

  get isUnsaved(): boolean {
    return this.unsaved() !== undefined;
  }

  /** Undefined if there is no such file. */
  read(): Reading | undefined {
    try {
      const text = this.unsaved()?.text ?? readText(this.path);
      return text === undefined ? undefined : this.parse(text);
    } catch (error) {
      if (error instanceof TaskError) return unreadable(error.message);
      throw error;
    }
  }

  /** The file as it was saved, whatever the editor holds. */
  savedText(): string | undefined {
    try {
      return readText(this.path);
    } catch (error) {
      if (error instanceof TaskError) return undefined;
      throw error;
    }
  }

  /** The task, or an error that says why there is none. */
  require(): Reading {
    return this.readable(this.read());
  }

  refuseIfArchived(): void {
    if (this.isArchived) throw new TaskError("This is a past task, which can only be read.");
  }

  /** Writes what `change` makes of a fresh reading. */
  async update(change: (reading: Reading) => Reading): Promise<Reading> {
    this.refuseIfArchived();
    let result = this.require();
    noteCreation(this.path, result.task);
    const changed = (text: string | undefined): string => {
      this.last = result = change(this.readable(text === undefined ? undefined : this.parse(text)));
      return result.text;
    };
    let tries = 0;
    for (let buffer = this.unsaved(); buffer; buffer = this.unsaved()) {
      if (await buffer.replace(changed(buffer.text))) return result;
      if (++tries > 5) throw new TaskError("The editor did not accept the edit. Nothing was written.");
    }
    await updateFile(this.path, changed);
    return result;
  }

  edit(edits: (reading: Reading) => Edit[]): Promise<Reading> {
    return this.update((reading) => edits(reading).reduce(applyEdit, reading));
  }

  private parse(text: string): Reading {
    return this.last?.text === text && !this.last.error ? this.last : (this.last = readTask(text));
  }

  private readable(reading: Reading | undefined): Reading {
    const name = path.basename(this.path);
    if (!reading) throw new TaskError(`There is no ${name} in ${path.dirname(this.path)}.`);
    if (reading.error) throw new TaskError(`${name}:${reading.error.line}: ${reading.error.message}`);
    return reading;
  }
}
