// The task file as it was last seen whole, kept in the state folder for when it is deleted or damaged.
import fs from "node:fs";
import path from "node:path";
import { digest } from "../../common/digest";
import { LIST_NOTES, stateHome, storedJson, textOf, writePrivate } from "../../common/io/paths";
import type { Approval } from "../../history/events";
import { ifAllowed } from "../../history/io/evidence-places";
import type { Histories } from "../../history/io/histories";
import { pathKey } from "../../history/io/keys";
import { areEmpty, splitNotes } from "../../task/import/lists/notes";
import { notesFiles } from "../../task/io/task-file";
import type { Reading } from "../../task/read";
import { approvedTask } from "../meaning";

interface Stored {
  v: 1;
  /** The `order` of the approval that the text kept to. */
  approval: number | null;
  text: string;
  /** The digest of a damaged text that was seen since. */
  damaged?: string;
}

/** Whether a text is only the beginning of another, as after a write that was cut short. */
const isCutFrom = (whole: string, text: string): boolean =>
  whole.trimEnd().length > text.trimEnd().length && whole.startsWith(text);

/** Whether a file was cut short, or has lost all its steps, attempts or other sections. No splice brings those back. */
export function isDamaged(present: Reading, good: string): boolean {
  // Another tool's list goes on without us, and its progress is in its own fields.
  if (present.list) return false;
  if (isCutFrom(good, present.text)) return true;
  const empty = (["steps", "failedAttempts", "extras"] as const).filter((field) => present.task[field].length === 0);
  // Most saves only add or tick, which needs no second reading.
  if (empty.length === 0 || hasAllLinesOf(good, present.text)) return false;
  const { task } = present.reread(good);
  return empty.some((field) => task[field].length > 0);
}

function hasAllLinesOf(old: string, text: string): boolean {
  const linesOf = (each: string): string[] => each.replace(/\[[ xX]\]/g, "").split("\n");
  const lines = new Set(linesOf(text));
  return linesOf(old).every((line) => lines.has(line));
}

export class LastGood {
  constructor(
    private readonly file: string,
    private readonly histories: Histories,
  ) {}

  /**
   * Takes note of the saved file. A damaged one takes the place of the last good one only when work goes on in it.
   * Returns whether an approved task is damaged, and could be restored.
   */
  see(reading: Reading, { isOwnEdit = false } = {}): boolean {
    const { task, text, error } = reading;
    if (error || text.trim() === "") return false;
    const { histories } = this;
    ifAllowed(() => this.keepNotes(text));
    const journals = histories.journalsOf(task);
    const { approval, status } = histories.of(task);
    const place = this.placeOf(approval && journals.key);
    const last = this.storedIn(place, approval);
    if (approval) ifAllowed(() => fs.rmSync(this.placeOf(undefined), { force: true }));
    // Only looking at a task that nobody has approved or edited here stores nothing.
    if (last ? last.text === text && !last.damaged : !isOwnEdit) return false;
    if (status.ended || status.approvalState === "changed") return false;

    const keep = (stored: Stored): void => ifAllowed(() => writePrivate(place, JSON.stringify(stored)));
    const hasLost = last !== undefined && isDamaged(reading, last.text);
    const isSeenAgain = last?.damaged === digest(text);
    if (hasLost && !isOwnEdit && (!last.damaged || isSeenAgain || isCutFrom(last.text, text))) {
      if (!isSeenAgain) keep({ ...last, damaged: digest(text) });
      return approval !== undefined;
    }
    if (last && (hasLost || (last.damaged && !hasAllLinesOf(last.text, text))))
      ifAllowed(() => histories.folder.keepOutsideProject(last.text));
    keep({ v: 1, approval: approval?.order ?? null, text });
    return false;
  }

  /** The newest text that keeps to an approval. With none, the last text of a task that was never approved. */
  textOf(approval: Approval | undefined): string | undefined {
    const key = approval && this.histories.journalsOf(approvedTask(approval)).key;
    return this.storedIn(this.placeOf(key), approval)?.text;
  }

  private storedIn(place: string, approval: Approval | undefined): Stored | undefined {
    const stored = storedJson(place) as Stored | undefined;
    if (stored?.approval === (approval?.order ?? null) && stored.text) return stored;
    return approval && { v: 1, approval: approval.order, text: approval.source };
  }

  /** Each approved task has its own, since branches take turns at one path. */
  private placeOf(key: string | undefined): string {
    return path.join(stateHome(), "last-good", `${key ?? pathKey(this.file)}.json`);
  }

  private keepNotes(text: string): void {
    const { notes } = splitNotes(text);
    if (!notes) return;
    const { kept } = notesFiles(this.file, notes.name);
    const before = textOf(kept);
    if (before === undefined ? areEmpty(notes.text) : before === notes.text) return;
    this.histories.folder.places.prepareInStateFolder(LIST_NOTES);
    writePrivate(kept, notes.text);
  }
}
