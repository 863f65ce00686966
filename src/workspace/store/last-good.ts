// The task file as it was last seen whole, kept in the state folder for when it is deleted or damaged.
import fs from "node:fs";
import path from "node:path";
import { isApproval, type Approval } from "../../judge/events";
import { areEmpty, splitNotes } from "../../task/lists/notes";
import type { Reading } from "../../task/read";
import { notesFiles } from "../files/list-notes";
import { LIST_NOTES, PRIVATE_FILE, stateHome, storedJson, textOf } from "../files/paths";
import { ifAllowed } from "./evidence-places";
import { pathKey } from "./keys";
import type { Stores } from "./stores";

interface Stored {
  v: 1;
  /** The `order` of the approval that the text kept to. */
  approval: number | null;
  text: string;
}

/** Whether a text is only the beginning of another, as after a write that was cut short. */
export const isCutFrom = (whole: string, text: string): boolean =>
  whole.trimEnd().length > text.trimEnd().length && whole.startsWith(text);

function writeWhole(file: string, text: string): void {
  const partial = `${file}.${process.pid}`;
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(partial, text, { mode: PRIVATE_FILE });
  fs.renameSync(partial, file);
}

export class LastGood {
  constructor(
    private readonly file: string,
    private readonly stores: Stores,
  ) {}

  /** Takes note of the saved file. Our own edit may shorten it, and anyone else's could be a write that broke off. */
  see({ task, text, error }: Reading, { isOwnEdit = false } = {}): void {
    if (error) return;
    const { stores } = this;
    ifAllowed(() => this.keepNotes(text));
    const store = stores.of(task);
    const approval = store.decisions().findLast(isApproval);
    const place = this.placeOf(approval && store.key);
    const last = this.textIn(place, approval);
    if (approval) ifAllowed(() => fs.rmSync(this.placeOf(undefined), { force: true }));
    if (last === text || text.trim() === "" || (last !== undefined && !isOwnEdit && isCutFrom(last, text))) return;
    const { contract, ended } = stores.contractStatus(task);
    if (ended || contract === "changed") return;
    const stored: Stored = { v: 1, approval: approval?.order ?? null, text };
    ifAllowed(() => writeWhole(place, JSON.stringify(stored)));
  }

  /** The newest text that keeps to an approval. With none, the last text of a task that was never approved. */
  textOf(approval: Approval | undefined): string | undefined {
    const key = approval && this.stores.of(this.stores.taskAt(approval)).key;
    return this.textIn(this.placeOf(key), approval);
  }

  private textIn(place: string, approval: Approval | undefined): string | undefined {
    const stored = storedJson(place) as Partial<Stored> | undefined;
    return stored?.approval === (approval?.order ?? null) && stored.text ? stored.text : approval?.source;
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
    this.stores.folder.places.prepareInStateFolder(LIST_NOTES);
    writeWhole(kept, notes.text);
  }
}
