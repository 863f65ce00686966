import fs from "node:fs";
import path from "node:path";
import { digest } from "../../common/digest";
import { TaskError } from "../../common/errors";
import { evidenceFolders, LIST_NOTES, textOf } from "../../common/io/paths";
import { readText, updateFile } from "../../common/io/safe-write";
import { prepareIn } from "../../history/io/evidence-places";
import { withLock } from "../../history/io/lock";
import { applyEdit } from "../edit/apply-edit";
import type { Edit } from "../edit/edit";
import { areEmpty, splitNotes, type Notes, type Surroundings } from "../import/lists/notes";
import type { Task } from "../model";
import { readTask, unreadable, type Reading } from "../read";
import { noteCreation } from "./creation";

/** An editor's copy of the file while it has unsaved changes. */
export interface UnsavedBuffer {
  text: string;
  /** Resolves to false if the buffer changed first. It never saves. */
  replace(text: string): Promise<boolean>;
}

export interface TaskFileOptions {
  unsaved?: () => UnsavedBuffer | undefined;
  isArchived: boolean;
  /** An edit has reached the disk. */
  onSaved?: (reading: Reading) => void;
  /** Someone edits the task, or runs its checks. */
  onActivity?: () => void;
}

/** A task file on disk, or in the editor while that is newer. */
export class TaskFile {
  /** The last text that was parsed. Each of `holds` says whether a note or setting that it used is unchanged. */
  private last?: { text: string; reading: Reading; holds: (() => boolean)[] };

  constructor(
    readonly path: string,
    private readonly options: TaskFileOptions,
  ) {}

  /** It is the copy of an ended task, whose own file may hold another by now. */
  get isArchived(): boolean {
    return this.options.isArchived;
  }

  get isUnsaved(): boolean {
    return this.options.unsaved?.() !== undefined;
  }

  /** Undefined if there is no such file. */
  read(): Reading | undefined {
    try {
      const text = this.options.unsaved?.()?.text ?? readText(this.path);
      return text === undefined ? undefined : this.parse(text);
    } catch (error) {
      if (error instanceof TaskError) return unreadable(error.message);
      throw error;
    }
  }

  /** Undefined if the file is gone or cannot be read. */
  get task(): Task | undefined {
    const reading = this.read();
    return reading?.error ? undefined : reading?.task;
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

  /** What the file would say if it had this text. */
  parse(text: string): Reading {
    const { last } = this;
    if (last?.text === text && !last.reading.error && last.holds.every((holds) => holds())) return last.reading;
    const holds: (() => boolean)[] = [];
    const remembered = <T>(ask: () => T): T => {
      const answer = ask();
      holds.push(() => ask() === answer);
      return answer;
    };
    const files = surroundingsOf(this.path);
    const around: Surroundings = {
      notes: (name) => remembered(() => files.notes(name)),
      setting: (file, key) => remembered(() => files.setting(file, key)),
    };
    this.last = { text, reading: readTask(text, around), holds };
    return this.last.reading;
  }

  noteActivity(): void {
    this.options.onActivity?.();
  }

  refuseIfArchived(): void {
    if (this.options.isArchived) throw new TaskError("This is a past task, which can only be read.");
  }

  /** Writes what `change` makes of a fresh reading. */
  async update(change: (reading: Reading) => Reading): Promise<Reading> {
    this.refuseIfArchived();
    const { task, list } = this.require();
    noteCreation(this.path, task);
    this.noteActivity();
    if (!list) return this.write(change);
    // The list and its notes are two files, so writers take turns at both.
    return withLock(`${this.path}.all`, () => this.write(change));
  }

  edit(edits: (reading: Reading) => Edit[]): Promise<Reading> {
    return this.update((reading) => edits(reading).reduce(applyEdit, reading));
  }

  /** Puts a whole text in the place of whatever is there, which `keep` is given first. */
  async replace(text: string, keep: (old: string | Buffer) => void): Promise<void> {
    const { file, notes } = splitNotes(text);
    // A file that was cut in the middle of a letter is no text any more.
    if (this.savedText() === undefined && fs.statSync(this.path, { throwIfNoEntry: false })?.isFile()) {
      keep(fs.readFileSync(this.path));
      fs.truncateSync(this.path);
    }
    await updateFile(this.path, (old) => {
      if (old) keep(old);
      return file;
    });
    // Notes that are still there are newer.
    if (notes) await this.writeNotes(notes, (old) => old ?? notes.text);
  }

  private async write(change: (reading: Reading) => Reading): Promise<Reading> {
    let result = this.require();
    let notes = undefined as { before: Notes; after: Notes } | undefined;
    const changed = (text: string | undefined): string => {
      const reading = this.readable(text === undefined ? undefined : this.parse(text));
      result = change(reading);
      // Only the reading of another tool's list has more text than its file: our notes follow it.
      const before = reading.text === text ? undefined : splitNotes(reading.text).notes;
      const after = before ? splitNotes(result.text) : { file: result.text };
      notes = before && after.notes && { before, after: after.notes };
      if (!result.list) this.last = { text: result.text, reading: result, holds: [] };
      return after.file;
    };
    await this.writeText(changed);
    if (notes && notes.after.text !== notes.before.text) {
      const { text } = notes.after;
      await this.writeNotes(notes.before, () => text);
    }
    if (!this.isUnsaved) this.options.onSaved?.(result);
    return result;
  }

  private async writeText(changed: (text: string | undefined) => string): Promise<void> {
    const { unsaved } = this.options;
    let tries = 0;
    for (let buffer = unsaved?.(); buffer; buffer = unsaved?.()) {
      if (await buffer.replace(changed(buffer.text))) return;
      if (++tries > 5) throw new TaskError("The editor did not accept the edit. Nothing was written.");
    }
    await updateFile(this.path, changed);
  }

  private async writeNotes({ name }: Notes, change: (old: string | undefined) => string): Promise<void> {
    if (readNotes(this.path, name) === undefined && areEmpty(change(undefined))) return;
    prepareIn(path.dirname(this.path), LIST_NOTES);
    await updateFile(notesFiles(this.path, name).inProject, (old) => change(old ?? readNotes(this.path, name)));
  }

  private readable(reading: Reading | undefined): Reading {
    const name = path.basename(this.path);
    if (!reading) throw new TaskError(`There is no ${name} in ${path.dirname(this.path)}.`);
    if (reading.error) throw new TaskError(`${name}:${reading.error.line}: ${reading.error.message}`);
    return reading;
  }
}

/** The task in a file that is only looked at. Undefined if there is no such file. */
export const readTaskFile = (file: string): Reading | undefined => new TaskFile(file, { isArchived: true }).read();

// The files around another tool's list: its settings, and our notes on it.

export function notesFiles(list: string, name: string): { inProject: string; kept: string } {
  const [inProject, kept] = evidenceFolders(list, LIST_NOTES);
  const file = `${digest(`${path.basename(list)}\n${name}`, 12)}.json`;
  return { inProject: path.join(inProject, file), kept: path.join(kept, file) };
}

function readNotes(list: string, name: string): string | undefined {
  const { inProject, kept } = notesFiles(list, name);
  return readText(inProject) ?? textOf(kept);
}

export const surroundingsOf = (list: string): Surroundings => ({
  notes: (name) => readNotes(list, name),
  setting(file, key) {
    try {
      const text = readText(path.resolve(path.dirname(list), file))?.trimStart() ?? "";
      const settings = JSON.parse(text) as Record<string, unknown>;
      return typeof settings[key] === "string" && settings[key] ? settings[key] : undefined;
    } catch {
      // The list's own tool falls back on its usual tag as well.
      return undefined;
    }
  },
});
